"""The constants of the robust beliefs and of the sequential rules. One set serves every number of uses.

They were fitted to solver run times, as ``benchmarks.trials.replay`` checks. Run times are skewed and cut off, so a
few of them say little about their own spread. A pair holds the value for well-behaved outcomes, then the value for
skewed ones; data in between gets a value in between.
"""

NOISE_PRIOR = (4.0, 60.0)
"""How many observations the pooled variance counts as, in each alternative's own."""
BLOCK_PRIOR = (12.0, 20.0)
"""The same for the common correlation, in the covariances on instances that all alternatives share."""
PAIR_PRIOR = 7.0
"""The same, in the covariance of one pair."""
CORRELATION = 0.25
"""The correlation expected between two alternatives on one instance."""
ROOT_CORRELATION = 0.8
"""How far that follows the correlation of skewed outcomes' roots, as it departs from a half."""
CORRELATION_PRIOR = (2.0, 90.0)
"""How many pairs of observations that expectation counts as."""
MARGIN = (1.0, 10.0)
"""The factor by which it may always raise the variance that pairing was seen to leave."""
LEAST_UNSHARED = 1.0
"""How many of the pairs seen, if skewed, are taken to have differed fully: rare outcomes take time to show."""
SPREAD = (8.0, 8.0)
"""The variance expected among the true means, over that of one trial."""
SPREAD_PRIOR = 3.0
"""How many alternatives that expectation counts as."""
ROOT_PRIOR = 11.0
"""The number of skewed observations at which their roots count as much as they do."""
ROOT_SCALE = 0.85
"""A difference in outcomes over the same difference in their roots, both in standard deviations."""

OPTIMISM = 1.4
"""The size of the bonus for uncertainty when trials count as uses."""
CROWDING = 0.3
"""The power of the number of alternatives by which that bonus shrinks."""
HORIZON = 0.04
"""The share of the remaining uses that the bonus looks ahead to."""
CAUTION = 3.0
"""How many more times over a trial must repay a skewed run time, at the stake of ``rules.USUAL_STAKE``."""
CAUTION_BY_STAKE = 0.7
"""The power of the stake by which caution shrinks."""
CAUTION_BY_SIZE = 0.4
"""The power of the number of alternatives by which it grows."""
REACH = (1.0, 1.52)
"""The factor on a difference's variance when a paid trial is valued: later trials can build on it."""
LEADER_SHARE = (0.5, 0.22)
"""The share of a leader's trial that one challenger is charged: it serves the others too."""
PRICE_PRIOR = 12.0
"""How many observations the average run time counts as, in the price of an alternative's trial."""

PLAN_SPREAD = (8.0, 0.15)
"""``SPREAD`` for plans made in advance, which cannot make up later for a gap that was luck."""
PLAN_BLOCK_PRIOR = (12.0, 60.0)
"""``BLOCK_PRIOR`` for such plans."""
PLAN_CAUTION = 0.17
"""The share of ``CAUTION`` by which such a plan's benefit is marked down."""

DOUBT = (1.2, 0.15)
"""Over the root of the number of repeats: the share added to deviations so that stated chances come true."""
