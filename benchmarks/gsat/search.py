"""GSAT, and GSAT with a random walk."""

import numba
import numpy as np


@numba.njit
def gsat(formula, walk, max_flips, restart, seed):
    """The flips used, at most ``max_flips``, and the last assignment.

    With probability ``walk``, flip any variable that occurs in an unsatisfied clause. Otherwise flip one
    that leaves the fewest clauses unsatisfied, even if that is more than now. Ties fall at random.
    Every ``restart`` flips, start again from a random assignment.
    """
    np.random.seed(seed)
    variables = np.abs(formula).max()
    variable_at, positive = np.abs(formula) - 1, formula > 0
    # The clauses of variable v are occurrences[first[v]:first[v + 1]].
    order = np.argsort(variable_at.ravel())
    occurrences = order // 3
    first = np.searchsorted(variable_at.ravel()[order], np.arange(variables + 1))

    values = np.zeros(variables, np.bool_)
    gain = np.zeros(variables, np.int32)  # The clauses that a flip would mend, less those it would break.
    blame = np.zeros(variables, np.int32)  # The unsatisfied clauses that hold the variable.
    candidates = np.zeros(variables, np.int64)

    def tally(clause, sign):
        """Add (``sign`` 1) or withdraw (-1) a clause's share of the scores; return ``sign`` if it is false."""
        true_literals = 0
        support = 0
        for place in range(3):
            true = values[variable_at[clause, place]] == positive[clause, place]
            true_literals += true
            support += true * variable_at[clause, place]
        if true_literals == 1:
            gain[support] -= sign
        elif true_literals == 0:
            for place in range(3):
                gain[variable_at[clause, place]] += sign
                blame[variable_at[clause, place]] += sign
        return sign * (true_literals == 0)

    unsatisfied = 0
    for flips in range(max_flips):
        if flips % restart == 0:
            values[:] = np.random.random(variables) < 0.5
            gain[:] = 0
            blame[:] = 0
            unsatisfied = 0
            for clause in range(len(formula)):
                unsatisfied += tally(clause, 1)
        if unsatisfied == 0:
            return flips, values

        scores, least = (blame, 1) if np.random.random() < walk else (gain, gain.max())
        count = 0
        for variable in range(variables):
            candidates[count] = variable
            count += scores[variable] >= least
        chosen = candidates[np.random.randint(count)]

        for place in range(first[chosen], first[chosen + 1]):
            unsatisfied += tally(occurrences[place], -1)
        values[chosen] = not values[chosen]
        for place in range(first[chosen], first[chosen + 1]):
            unsatisfied += tally(occurrences[place], 1)
    return max_flips, values
