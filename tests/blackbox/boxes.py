"""Boxes whose answers are known."""

SCALE = ["low", "medium", "high"]
SCALES = {f"x{number}": SCALE for number in range(12)}
START = dict.fromkeys(SCALES, "low")


def level(alternative, name):
    return SCALE.index(alternative[name])


def farm(alternatives):
    """Good needs two steps among x0 and x1, and x5 high or x6 and x7 medium or better: 4 steps at least."""
    return [
        ["bad", "fair", "good"][
            (level(a, "x0") + level(a, "x1") >= 2) + (a["x5"] == "high" or "low" not in (a["x6"], a["x7"]))
        ]
        for a in alternatives
    ]


class Spy:
    """Notes what a box is asked, and fails instead of passing ``most`` alternatives."""

    def __init__(self, box, most=None):
        self.box, self.most, self.batches = box, most, []

    @property
    def seen(self):
        return [tuple(alternative.items()) for batch in self.batches for alternative in batch]

    def __call__(self, alternatives):
        if self.most is not None and len(self.seen) + len(alternatives) > self.most:
            raise RuntimeError("the licence has run out")
        self.batches.append(alternatives)
        return self.box(alternatives)
