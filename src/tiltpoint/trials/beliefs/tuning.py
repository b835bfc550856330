"""Every constant that was chosen by its effect on regret or on stated chances.

``benchmarks.trials.replay`` varies them, and reports each scenario with the values that did best on the others.
"""

WARINESS = 10.0
"""How many skewed observations count as much as what was expected of a mean; its square, for a variance."""
LIKENESS = 0.15
"""How far the means of close rivals are expected to differ, in standard deviations of one trial."""
LUCK = 0.4
"""The share of the lead in skewed outcomes over the closest of several rivals that stated chances put down to luck.
The gaps to the others count for more, by half as much, since their deviations are wary ones."""
ROOTS = 0.75
"""A difference in skewed outcomes over the same difference in their roots, both in standard deviations."""
OPTIMISM = 0.8
"""The size of the bonus for uncertainty when trials count as uses."""
HORIZON = 0.04
"""The share of the remaining uses that this bonus looks ahead to."""

SHORT_RUN = 0.1
"""The share of the time limit at which paid trials are cut."""
PERSISTENCE = 10.0
"""Until a pair has so many cut trials, the next is valued as if their gap were at least twice as uncertain."""
TAIL_DOUBT = 3.0
"""How many times over the doubt about long runs counts in stated chances: a campaign stops when it looks small."""

FRAILTY = 1.2
"""The variance of a job's ease, which multiplies every alternative's rate of finishing it."""
SMOOTHING = 0.75
"""What the rate of finishing at one age of a run says of the rate at twice that age."""
FOCUS = 6.0
"""How much more a run tells about hard jobs if others failed on its job first."""
CURIOSITY = 0.5
"""By how many standard deviations a rate of finishing is raised while a job list is young."""
