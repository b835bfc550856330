"""Every way that an alternative can turn out, listed plainly."""

import math
from itertools import product

import numpy as np

from tests.generate import plainly, rule_cases


def weights_of(node, value):
    """A name, several names, names with weights or ``None``, as a weight for each value of the scale."""
    if not isinstance(value, dict):
        names = node.scale.values if value is None else [value] if isinstance(value, str) else value
        value = dict.fromkeys(names, 1.0)
    return np.array([value.get(name, 0.0) for name in node.scale.values])


def input_chances(model, alternative):
    given = (weights_of(node, alternative.get(node.name)) for node in model.inputs)
    return [weights / weights.sum() for weights in given]


def cases(model, alternative):
    """The probability of each case, and every attribute's value index in it."""
    chances = input_chances(model, alternative)
    for rule_chance, rules in rule_cases(model):
        for inputs in product(*(np.flatnonzero(own).tolist() for own in chances)):
            chance = math.prod(own[value] for own, value in zip(chances, inputs, strict=True))
            yield rule_chance * chance, plainly(model, inputs, rules)
