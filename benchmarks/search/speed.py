"""The search's own time for each call: all of ``tiltpoint.search`` but the time inside the box.

python -m benchmarks.search.speed        # about 15 seconds
"""

import time

import tiltpoint
from benchmarks.search import questions as suites
from benchmarks.search.methods import Meter
from benchmarks.search.report import print_markdown


def own_milliseconds(questions, budget):
    own = calls = 0

    def box(alternatives):
        nonlocal own
        own += time.perf_counter()
        outcomes = meter(alternatives)
        own -= time.perf_counter()
        return outcomes

    for seed, question in enumerate(questions):
        meter = Meter(question, budget, stop_at_optimum=False)
        own -= time.perf_counter()
        calls += tiltpoint.search(
            box, question.scales, question.alternative(), question.accept, budget=budget, seed=seed
        ).calls
        own += time.perf_counter()
    return f"{1000 * own / calls:.2f}"


def main():
    masc = suites.real("masc2", 10)
    rows = (
        ("paper models", suites.paper_sample(suites.paper(), 2), 100),
        ("masc2", masc, 300),
        ("masc2", masc[:4], 1500),
        ("dexifruits", suites.real("dexifruits", 4), 1500),
    )
    print_markdown(["Box", "Calls", "ms a call"], [[name, n, own_milliseconds(qs, n)] for name, qs, n in rows])


if __name__ == "__main__":
    main()
