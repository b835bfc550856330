"""The default method beside the paper's, DiCE's three and random search, with plain steps as the cost.

python -m benchmarks.search.peers --box wine --box tumours --peer "Paper's method" --each 100    # about 6 minutes
python -m benchmarks.search.peers    # about 10 minutes; needs the "bench" group
"""

import argparse
import math
from functools import partial

import numpy as np

from benchmarks.search import questions as suites
from benchmarks.search.methods import DICE_CALLS, Trace, dice, ours, random_search
from benchmarks.search.questions import FRESH, OUT
from benchmarks.search.report import print_markdown, share, stored
from tiltpoint.present.charts import chart, save_chart

DEFAULT = "Default"
METHODS = {
    DEFAULT: partial(ours, budget=1500),
    "Paper's method": partial(ours, budget=5000, method="bayes", trees=20),
    "DiCE random": partial(dice, method="random"),
    "DiCE genetic": partial(dice, method="genetic"),
    "DiCE kd-tree": partial(dice, method="kdtree"),
    "Random search": partial(random_search, budget=DICE_CALLS),
}
BOXES = {
    "paper models": lambda each, seed: np.random.default_rng(seed).permutation(suites.paper(seed))[:each].tolist(),
    "masc2": partial(suites.real, "masc2"),
    "wine": suites.wine,
    "tumours": suites.tumours,
}


def compare(name, runs):
    """For each method, the calls that it and the default took to get to its final cost, where it found a plan."""
    for method, traces in runs.items():
        finals = [trace.cost_after(math.inf) for trace in traces]
        pairs = [
            (trace.calls_to(final), min(own.calls_to(final), own.calls), own.calls_to(final) < math.inf)
            for trace, own, final in zip(traces, runs[DEFAULT], finals, strict=True)
            if final < math.inf
        ]
        theirs, own, matched = np.array(pairs).T
        optimal = share(final == trace.optimum for final, trace in zip(finals, traces, strict=True))
        spent = f"{np.mean([trace.calls for trace in traces]):,.0f}"
        calls = [f"{theirs.mean():,.0f}", f"{own.mean():,.0f}", f"{own.sum() / theirs.sum():.2f}"]
        yield [name, method, f"{len(pairs)} of {len(traces)}", optimal, spent, *calls, share(matched)]


def curves(results):
    """The median cost over the questions, from the call at which half of them have a plan."""
    marks = np.unique(np.geomspace(1, DICE_CALLS, 80).round()).tolist()
    rows = [
        {"box": name, "method": method, "calls": calls, "cost": cost}
        for name, runs in results.items()
        for method, traces in runs.items()
        for calls in marks
        if (cost := float(np.median([trace.cost_after(calls) / trace.optimum for trace in traces]))) < math.inf
    ]
    encoding = {
        "x": {"field": "calls", "type": "quantitative", "title": "Calls", "scale": {"type": "log"}},
        "y": {
            "field": "cost",
            "type": "quantitative",
            "title": "Median cost / optimum",
            "scale": {"type": "log", "nice": False},
        },
        "color": {"field": "method", "title": None, "scale": {"domain": list(METHODS)}},
        "column": {"field": "box", "title": None, "sort": list(results)},
    }
    mark = {"type": "line", "interpolate": "step-after"}
    return chart("Cost against calls", rows, mark=mark, encoding=encoding, width=240)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reuse", action="store_true", help="keep the results that are already in benchmarks/out")
    parser.add_argument("--box", action="append", choices=list(BOXES), help="only this one; may be repeated")
    parser.add_argument("--peer", action="append", choices=list(METHODS)[1:], help="only this one; may be repeated")
    parser.add_argument("--each", type=int, default=4, help="questions of a box for each of five seeds (default: 4)")
    args = parser.parse_args()
    samples = {name: [q for seed in FRESH for q in BOXES[name](args.each, seed)] for name in args.box or BOXES}
    methods = [DEFAULT, *args.peer] if args.peer else list(METHODS)

    def traces(name, method):
        found = stored(f"peers {name} {method}", METHODS[method], samples[name], reuse=args.reuse)
        return [Trace(*trace) for trace in found]

    results = {name: {method: traces(name, method) for method in methods} for name in samples}
    headers = [
        "Box",
        "Method",
        "Plans",
        "Optimal",
        "Calls spent",
        "Calls to its final cost",
        "The default's",
        "Ratio",
        "Matched",
    ]
    print_markdown(headers, [row for name, runs in results.items() for row in compare(name, runs)])
    save_chart(curves(results), OUT / "search-cost-against-calls.svg")


if __name__ == "__main__":
    main()
