"""How often the default method finds the true optimum, with plain steps as the cost unless a row says otherwise.

python -m benchmarks.search.quality             # about 5 minutes
python -m benchmarks.search.quality --harder    # further boxes and limits, in about 15 minutes
"""

import argparse
import math
from functools import partial

import numpy as np

from benchmarks.search import questions as suites
from benchmarks.search.methods import Trace, ours
from benchmarks.search.report import print_markdown, share, stored

SEED = suites.FRESH[0]
BANDS = ((1, 2), (3, 4), (5, 7), (8, 10), (11, math.inf))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reuse", action="store_true", help="keep the results that are already in benchmarks/out")
    parser.add_argument("--harder", action="store_true", help="also try larger budgets, limits and shuffled scales")
    args = parser.parse_args()
    paper = [question for seed in suites.FRESH for question in suites.paper(seed)]
    masc = [question for seed in suites.FRESH for question in suites.real("masc2", 200, seed)]

    def altered(change, questions):
        rng = np.random.default_rng(SEED)
        return [new for question in questions if (new := change(question, rng)).optimum < math.inf]

    def traces(name, budget, questions):
        found = stored(f"quality {name} {budget}", partial(ours, budget=budget), questions, reuse=args.reuse)
        return [Trace(*trace) for trace in found]

    def optimal(group):
        return share(trace.cost_after(math.inf) == trace.optimum for trace in group)

    rows = []
    boxes = [("paper models", 100, paper), ("masc2", 300, masc)]
    if args.harder:
        boxes += [("masc2", 1500, masc[:200]), ("dexifruits", 1500, suites.real("dexifruits", 200, SEED))]
        boxes += [("wine", 300, suites.wine(50, SEED))]
    for name, budget, questions in boxes:
        runs = traces(name, budget, questions)
        bands = [[trace for trace in runs if low <= trace.optimum <= high] for low, high in BANDS]
        rows.append([name, budget, len(runs), optimal(runs), *(f"{optimal(band)} ({len(band)})" for band in bands)])
    print_markdown(["Box", "Calls", "Questions", "Optimal", *(f"Optimum {a} to {b}" for a, b in BANDS)], rows)
    if not args.harder:
        return

    rows = []
    for change in (
        suites.priced,
        suites.restricted,
        suites.reversed_scales,
        suites.shuffled_scales,
        suites.unordered_scales,
    ):
        row = [change.__name__]
        for name, budget, questions in (
            ("paper models", 300, suites.paper_sample(paper[:756], 2, SEED)),
            ("masc2", 1500, masc[:30]),
        ):
            runs = traces(f"{name} {change.__name__}", budget, altered(change, questions))
            found = sum(bool(trace.improvements) for trace in runs)
            row.append(f"{optimal(runs)} of {len(runs)}; a plan for {found}")
        rows.append(row)
    print_markdown(["Made harder", "paper models, 300 calls", "masc2, 1500 calls"], rows)


if __name__ == "__main__":
    main()
