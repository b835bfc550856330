"""Learning from scratch against gradient boosting: python benchmarks/fitting/scratch.py [NOISE [MODEL ...]]

Boosting is favoured: of all its settings and numbers of trees, the best on the fresh rows themselves counts. The
settings include regression on the class's number with monotone constraints, which is what our learner knows too.
"""

import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

sys.path.insert(0, str(Path(__file__).parents[1]))
from common import duration, load, print_rows
from planted import frame_of, noisy, outcomes, random_rows

import tiltpoint

MODELS = ("masc2", "nursery", "agrifood_social_production", "agrifood_econ_production", "pd_medchange")
SEED = 2024


def boosting(model, rows, labels, fresh, truth):
    known, unknown = (np.column_stack(list(own.values())) for own in (rows, fresh))
    rising = [int(model.nodes[index].scale.ordered) for index in rows]
    errors = []
    for leaves, rate, least in ((2, 0.5, 20), (4, 0.2, 20), (12, 0.1, 10), (31, 0.1, 3)):
        options = {"max_leaf_nodes": leaves, "learning_rate": rate, "min_samples_leaf": least, "early_stopping": False}
        for learner in (
            HistGradientBoostingClassifier(max_iter=300, l2_regularization=0.1, **options),
            HistGradientBoostingRegressor(max_iter=800, monotonic_cst=rising, **options),
        ):
            stages = islice(learner.fit(known, labels).staged_predict(unknown), 9, None, 10)
            errors += [np.mean(np.rint(stage).clip(labels.min(), labels.max()) != truth) for stage in stages]
    return min(errors)


def measure(name, noise):
    model, rng = load(name), np.random.default_rng(SEED)
    rows, fresh = random_rows(model, 3000, rng), random_rows(model, 5000, rng)
    labels, truth, started = (
        noisy(model, outcomes(model, rows), noise, rng),
        outcomes(model, fresh),
        time.process_time(),
    )
    bare = model.edited(
        *({"edit": "without_rule", "attribute": node.name, "derive": False} for node in model.order if node.children)
    )
    assert all(node.rules.allowed.all() for node in bare.order if node.children)
    found = tiltpoint.calibrate(bare, frame_of(model, rows, labels), observed="seen", from_scratch=True)
    seconds, ours = time.process_time() - started, np.mean(outcomes(found.model, fresh) != truth)
    theirs = boosting(model, rows, labels, fresh, truth)
    return name, f"{ours:.2%}", f"{theirs:.2%}", f"{ours / theirs:.2f}" if theirs else "–", duration(seconds)


if __name__ == "__main__":
    noise = float(sys.argv[1]) if sys.argv[1:] else 0.0
    headers = ["Model", "Our errors", "Boosting's", "Ratio", "Our time"]
    print_rows(headers, (measure(name, noise) for name in sys.argv[2:] or MODELS))
