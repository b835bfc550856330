"""The experiment of Gjoreski, Kuzmanovski and Bohanec (2020), under its one-sided distance.

python -m benchmarks.search.paper                  # all 756 questions, in about an hour
python -m benchmarks.search.paper --each 1         # 42 of them, in about 8 minutes
python -m benchmarks.search.paper --trees 1000 --tree-sample 0    # with the paper's forests, for days
"""

import argparse
import math
import time
from collections import defaultdict
from functools import partial

import numpy as np

from benchmarks.search import questions as suites
from benchmarks.search.questions import OUT
from benchmarks.search.report import print_markdown, share, stored
from tiltpoint import Scenario
from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.space import Space
from tiltpoint.blackbox.strategy import Strategy
from tiltpoint.blackbox.task import Box, Task
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.scale import Scale
from tiltpoint.present.charts import chart, save_chart
from tiltpoint.problem.moves import Moves

DEPTHS = (3, 4, 5)
WEIGHTS = {
    "field": "weights",
    "type": "nominal",
    "title": "Weights",
    "scale": {"domain": ["normal", "skewed", "uniform"]},
}


def note_final_check(method):
    """Have the paper's ``method`` tell, as ``checking``, whether its latest batch belongs to the final check."""
    final_check = method.final_check

    def noted():
        method.checking = True
        yield from final_check()
        method.checking = False

    method.checking, method.final_check = False, noted


def run(question, seed, *, stop_at_optimum=False, **options):
    """One search, with the epoch and the processor time of every call."""
    settings = SearchSettings(seed=seed, **options)
    downward, rng = question.about["downward"], np.random.default_rng(seed)
    began = time.process_time()
    optimum = question.solve(one_sided=True).plans[0].cost
    reach_seconds = time.process_time() - began
    scales = [Scale(values) for values in question.scales.values()]
    moves = Moves(list(question.scales), scales, Scenario(one_sided=True), downward=downward)
    space = Space(moves, Alternative(question.start.tolist()), downward=downward)
    task = Task(space, list(question.scales.values()), question.alternative(), Wanted(question.accept))
    row = Row(0, task, {}, budget=settings.most_calls(), plans=None)
    strategy, history, bayes = Strategy(Box(None), [row], settings), row.history, settings.method == "bayes"
    method = strategy.papers.get(row)
    if bayes:
        note_final_check(method)

    def calls_of(points):
        for point, outcome in zip(points, question.evaluate(points), strict=True):
            yield BoxCall(point, outcome, outcome in question.accept, history.space.cost(point))

    began, moments = time.process_time(), []
    while not (stop_at_optimum and history.least_cost <= optimum) and (batches := strategy.ask()):
        for call in calls_of(batches[row].points):
            history.spent += 1
            history.add(call)
            moments.append((time.process_time() - began, bayes and method.epoch, bayes and method.checking))
    result = {"optimum": optimum, "cost": history.least_cost, "calls_to_best": history.improved_at, **question.about}
    result |= {"calls": len(history.calls), "seconds": time.process_time() - began, "reach_seconds": reach_seconds}
    if not bayes or history.best is None:
        return result

    def random_score():
        points = rng.integers(3, size=(10, len(scales))).astype(np.uint8)
        return float(np.mean([method.objective(call) for call in calls_of(points)]))

    scores, accepted = defaultdict(list), []
    for call, (seconds, epoch, checking) in zip(history.calls, moments, strict=True):
        if epoch and not checking:
            scores[epoch].append(method.objective(call))
        if call.accepted:
            accepted.append((seconds, epoch, checking, call.cost))
    return result | {
        "epochs": method.epoch,
        "first": accepted[0][:2],
        "best": [moment[:3] for moment in accepted if moment[3] == history.least_cost],
        "plans": len(history.plans(None)),
        "scores": [(float(np.mean(chosen)), random_score()) for chosen in scores.values()],
    }


def _gaps(results):
    gaps = [result["cost"] - result["optimum"] for result in results]
    return [share(gap == 0 for gap in gaps), f"{np.mean([g for g in gaps if g < math.inf]):.2f}", gaps.count(math.inf)]


def report(results):
    def timing(group, quarter):
        """The share of the best alternatives found in this quarter of the epochs; the fifth is the final check."""
        return share(
            (4 if checking else min(3, 4 * epoch // result["epochs"])) == quarter
            for result in group
            for _, epoch, checking in result["best"]
        )

    def mean(digits, value):
        return lambda group: f"{np.mean([value(result) for result in group]):,.{digits}f}"

    lines = {
        "Questions": len,
        "Seconds a run": mean(1, lambda result: result["seconds"]),
        "Calls a run": mean(0, lambda result: result["calls"]),
        "Seconds to the first accepted alternative": mean(2, lambda result: result["first"][0]),
        "Epochs to the first accepted alternative": mean(1, lambda result: result["first"][1]),
        "Seconds to the first of the final set": mean(2, lambda result: result["best"][0][0]),
        "The same, at most": lambda group: f"{max(result['best'][0][0] for result in group):.1f}",
        "Epochs to the first of the final set": mean(1, lambda result: result["best"][0][1]),
        "Alternatives in the final set": mean(0, lambda result: len(result["best"])),
        "Of those, with no change to spare": mean(1, lambda result: result["plans"]),
        **{f"Found in quarter {q + 1} of the epochs": lambda group, q=q: timing(group, q) for q in range(4)},
        "Found by the final check": lambda group: timing(group, 4),
        "Distance under 5": lambda group: share(result["cost"] < 5 for result in group),
        "Optimal": lambda group: _gaps(group)[0],
        "Mean gap to the optimum": lambda group: _gaps(group)[1],
    }
    groups = [[result for result in results if result["depth"] == depth and "best" in result] for depth in DEPTHS]
    print_markdown(["", *(f"Depth {d}" for d in DEPTHS)], [[name, *map(line, groups)] for name, line in lines.items()])


def draw(results):
    solved = [result for result in results if "best" in result]
    deepest = [result for result in solved if result["depth"] == 5]

    def boxes(title, rows, axis):
        encoding = {
            "x": {"field": "depth", "type": "ordinal", "title": "Depth of the model", "axis": {"labelAngle": 0}},
            "xOffset": {"field": "weights"},
            "y": {"field": "value", "type": "quantitative", "title": axis, "axis": {"tickMinStep": 1}},
            "color": WEIGHTS,
        }
        mark = {"type": "boxplot", "size": 26, "median": {"color": "black"}}
        return chart(title, rows, mark=mark, encoding=encoding)

    def values(value):
        return [{"depth": result["depth"], "weights": result["weights"], "value": value(result)} for result in solved]

    first = boxes("Epochs to the first alternative of the final set", values(lambda r: r["best"][0][1]), "Epochs")
    changes = boxes("Changes from the start to the best alternative", values(lambda r: r["cost"]), "One-sided distance")
    rows = [
        {"epoch": 5 * math.ceil(epoch / 5), "weights": result["weights"], "source": source, "score": score}
        for result in deepest
        for epoch, pair in enumerate(result["scores"][:100], 1)
        for source, score in zip(("chosen by the forest", "random"), pair, strict=True)
    ]
    encoding = {
        "x": {"field": "epoch", "type": "quantitative", "title": "Epoch, in blocks of five"},
        "y": {"field": "score", "aggregate": "mean", "title": "Mean objective"},
        "color": WEIGHTS,
        "strokeDash": {"field": "source", "title": "Alternatives"},
    }
    scores = chart("The objective by epoch, on models of depth 5", rows, mark="line", encoding=encoding)
    for name, figure in (("first", first), ("scores", scores), ("changes", changes)):
        save_chart(figure, OUT / f"paper-2020-{name}.svg")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--each", type=int, default=18, help="questions of each model for the paper's method")
    parser.add_argument("--trees", type=int, default=20)
    parser.add_argument("--tree-sample", type=int, default=12, help="questions on which to compare forests' sizes")
    parser.add_argument("--reuse", action="store_true", help="keep the results that are already in benchmarks/out")
    args = parser.parse_args()

    def results(name, questions, **settings):
        return stored(f"paper {name}", partial(run, **settings), questions, reuse=args.reuse)

    questions = suites.paper()
    sample = suites.paper_sample(questions, args.each)
    papers = results(f"bayes-{args.trees}", sample, method="bayes", trees=args.trees)
    report(papers)
    draw(papers)

    runs = {f"The paper's method, {args.trees} trees": papers}
    if args.tree_sample:
        few = [sample[n] for n in np.random.default_rng(suites.SEED).permutation(42)[: args.tree_sample]]
        for trees in (args.trees, 1000):
            options = {"method": "bayes", "trees": trees, "budget": 400, "stop_at_optimum": True}
            runs[f"{trees:,} trees, 400 calls"] = results(f"trees-{trees}", few, **options)
    runs["The default, 100 calls"] = results("guided-100", questions, budget=100, stop_at_optimum=True)
    print_markdown(
        ["Method", "Questions", "Optimal", "Mean gap", "No plan", "Mean calls to its final cost"],
        [[name, len(rs), *_gaps(rs), f"{np.mean([r['calls_to_best'] for r in rs]):.0f}"] for name, rs in runs.items()],
    )
    exact = runs["The default, 100 calls"]
    print(f"reach, on all {len(exact)}: {1000 * np.mean([r['reach_seconds'] for r in exact]):.1f} ms a question.")
    print(f"Optimum under 5: {share(result['optimum'] < 5 for result in exact)}. The figures are in {OUT}.")


if __name__ == "__main__":
    main()
