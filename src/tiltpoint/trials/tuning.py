"""The constants of the robust beliefs and of the sequential rules.

They were fitted to solver run times, as ``benchmarks.trials.replay`` checks. Run times are skewed and cut off, so a
few of them say little about their own spread. A pair holds the value for well-behaved outcomes, then the value for
skewed ones; data in between gets a value in between.
"""

from dataclasses import dataclass

Pair = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """One configuration serves every number of uses."""

    noise_prior: Pair = (4.0, 60.0)
    """How many observations the pooled variance counts as, in each alternative's own."""
    block_prior: Pair = (12.0, 20.0)
    """The same for the common correlation, in the covariances on instances that all alternatives share."""
    pair_prior: float = 7.0
    """The same, in the covariance of one pair."""
    correlation: float = 0.25
    """The correlation expected between two alternatives on one instance."""
    root_correlation: float = 0.8
    """How far that follows the correlation of skewed outcomes' roots, as it departs from a half."""
    correlation_prior: Pair = (2.0, 90.0)
    """How many pairs of observations that expectation counts as."""
    margin: Pair = (1.0, 10.0)
    """The factor by which it may always raise the variance that pairing was seen to leave."""
    least_unshared: float = 1.0
    """How many of the pairs seen, if skewed, are taken to have differed fully: rare outcomes take time to show."""
    spread: Pair = (8.0, 8.0)
    """The variance expected among the true means, over that of one trial."""
    spread_prior: float = 3.0
    """How many alternatives that expectation counts as."""
    root_prior: float = 11.0
    """The number of skewed observations at which their roots count as much as they do."""
    root_scale: float = 0.85
    """A difference in outcomes over the same difference in their roots, both in standard deviations."""

    optimism: float = 1.4
    """The size of the bonus for uncertainty when trials count as uses."""
    crowding: float = 0.3
    """The power of the number of alternatives by which that bonus shrinks."""
    horizon: float = 0.04
    """The share of the remaining uses that the bonus looks ahead to."""
    caution: float = 3.0
    """How many more times over a trial must repay a skewed run time, at the stake of ``rules.USUAL_STAKE``."""
    caution_by_stake: float = 0.7
    """The power of the stake by which caution shrinks."""
    caution_by_size: float = 0.4
    """The power of the number of alternatives by which it grows."""
    reach: Pair = (1.0, 1.52)
    """The factor on a difference's variance when a paid trial is valued: later trials can build on it."""
    leader_share: Pair = (0.5, 0.22)
    """The share of a leader's trial that one challenger is charged: it serves the others too."""
    price_prior: float = 12.0
    """How many observations the average run time counts as, in the price of an alternative's trial."""

    plan_spread: Pair = (8.0, 0.15)
    """``spread`` for plans made in advance, which cannot make up later for a gap that was luck."""
    plan_block_prior: Pair = (12.0, 60.0)
    """``block_prior`` for such plans."""
    plan_caution: float = 0.17
    """The share of ``caution`` by which such a plan's benefit is marked down."""

    doubt: Pair = (1.2, 0.15)
    """Over the root of the number of repeats: the share added to deviations so that stated chances come true."""


TUNED = Tuning()
