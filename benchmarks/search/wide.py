"""Classifiers with 75 numeric columns and 10 classes: the default method beside two greedy ones.

python -m benchmarks.search.wide        # about 5 minutes
"""

import argparse
from functools import cache, partial

import numpy as np
import pandas as pd

import tiltpoint
from benchmarks.search.classifiers import CLASSES, KINDS, WANTED, Wide, climb, retreat
from benchmarks.search.questions import FRESH
from benchmarks.search.report import print_markdown, stored

SEEDS = FRESH
"""Of the data. The greedy methods were tuned on the seeds 100 and 101."""
BAR = 0.8
CLIMBS = {"random forest": ((4,), 4), "LightGBM": ((1, 3, 7), 4), "neural network": ((2,), 2)}
"""For each kind, the best of 18 settings of the climb's jumps and of the moves that it takes at a time."""
box = cache(Wide.of)


class Labels:
    """A classifier that shows only its labels."""

    classes_ = np.arange(CLASSES)

    def __init__(self, wide):
        self.chances = wide.chances

    def predict(self, frame):
        return self.chances(frame.to_numpy()).argmax(axis=1)


class Chances(Labels):
    def predict_proba(self, frame):
        return self.chances(frame.to_numpy())


def ours(wide, start, seed, estimator, *, rows=True, **options):
    """Without the data's ``rows``, the frame gives only each column's range."""
    frame = pd.DataFrame(wide.values if rows else [wide.values.min(axis=0), wide.values.max(axis=0)])
    steps = dict(enumerate(wide.step))
    predict = estimator(wide) if rows else lambda alternatives: estimator(wide).predict(pd.DataFrame(alternatives))
    return tiltpoint.search(predict, frame, pd.Series(start), {WANTED}, steps=steps, seed=seed, **options).cost


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reuse", action="store_true", help="keep the results that are already in benchmarks/out")
    args = parser.parse_args()

    def costs(name, kind, each, method):
        asked = [(seed, row) for seed in SEEDS for row in range(each)]

        def measure(question, seed):
            wide = box(kind, question[0])
            return method(wide, wide.starts(each)[question[1]], seed)

        return np.array(stored(f"wide {kind} {name}", measure, asked, reuse=args.reuse), float)

    def compared(name, own, theirs):
        both = np.isfinite(own + theirs)
        plans = [f"{np.isfinite(side).sum()} of {len(side)}" for side in (own, theirs)]
        means = own[both].mean(), theirs[both].mean()
        return [name, *plans, *(f"{mean:.1f}" for mean in means), f"{means[0] / means[1]:.2f}"]

    forest = partial(costs, kind="random forest", each=8)
    labels = forest("labels", method=partial(ours, estimator=Labels, budget=300))
    blind = forest("blind", method=partial(ours, estimator=Labels, rows=False, budget=300))
    greedy = forest("retreat", method=lambda wide, start, seed: retreat(wide, start, 300, seed))
    led = forest("retreat led", method=lambda wide, start, seed: retreat(wide, start, 300, seed, leads=True))
    rows = [
        compared("Forest, labels, 300 calls; greedy retreat", labels, greedy),
        compared("The same; the retreat also starts from the data", labels, led),
        compared("The same; neither sees the data", blind, greedy),
    ]
    for kind in KINDS:
        own = costs("chances", kind, 2, partial(ours, estimator=Chances, probability=BAR, budget=3000))
        for trims in (False, True):

            def climbing(wide, start, _, kind=kind, trims=trims):
                return climb(wide, start, 3000, BAR, *CLIMBS[kind], trims=trims)

            name = f"{kind}, to {BAR}, 3,000 calls; greedy climb{' that then trims' * trims}"
            rows.append(compared(name, own, costs(f"climb {trims}", kind, 2, climbing)))
    print_markdown(["Box; peer", "Our plans", "Its plans", "Our mean cost", "Its mean cost", "Ratio"], rows)


if __name__ == "__main__":
    main()
