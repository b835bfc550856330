"""Small random models and alternatives, and their evaluation by plain enumeration."""

from itertools import product

from tiltpoint import Attribute, Model, Order, Scale


def random_scale(rng, *, unordered=True, largest=3):
    orders = [Order.ASCENDING] * 3 + [Order.DESCENDING] + [Order.UNORDERED] * unordered
    return Scale([f"v{i}" for i in range(rng.randint(2, largest))], rng.choice(orders))


def random_rules(rng, children, scale, *, monotone, intervals):
    """Results in row order: a noisy weighted sum of the arguments, with some rows widened."""
    weights = [rng.random() + 0.2 for _ in children]
    results = []
    for row in product(*(range(len(child.scale)) for child in children)):
        ranks = (
            (child.scale.ranks[value] if child.scale.ordered else value) / (len(child.scale) - 1)
            for child, value in zip(children, row, strict=True)
        )
        score = sum(weight * rank for weight, rank in zip(weights, ranks, strict=True)) / sum(weights)
        index = min(int(score * len(scale)), len(scale) - 1)
        if not monotone and rng.random() < 0.25:
            index = rng.randrange(len(scale))
        results.append(scale.values[len(scale) - 1 - index if scale.order is Order.DESCENDING else index])
    for row in rng.sample(range(len(results)), min(intervals, len(results))):
        results[row] = tuple(rng.sample(scale.values, 2))
    return results


def random_model(rng, *, inputs=None, links=True, intervals=0, monotone=None):
    """A model whose root is "goal". It has at most ``intervals`` rules with two results."""
    monotone = rng.random() < 0.4 if monotone is None else monotone
    loose = [
        Attribute(f"x{i}", random_scale(rng, largest=4 if i == 0 else 3)) for i in range(inputs or rng.randint(2, 5))
    ]
    made = list(loose)
    while True:
        rng.shuffle(loose)
        children = [loose.pop() for _ in range(min(len(loose), rng.choice([1, 2, 2, 2, 3])))]
        if links and rng.random() < 0.5:
            children.append(rng.choice(made))
        scale = random_scale(rng, unordered=bool(loose) or rng.random() < 0.3, largest=3 if loose else 4)
        widened = rng.randint(0, intervals)
        intervals -= widened
        rules = random_rules(rng, children, scale, monotone=monotone, intervals=widened)
        made.append(Attribute(f"a{len(made)}" if loose else "goal", scale, children, rules))
        if not loose:
            return Model(made[-1])
        loose.append(made[-1])


def random_alternative(rng, model, *, unknown=0):
    """Names for every input. Up to ``unknown`` are left open, or narrowed to a set or a distribution."""
    alternative = {node.name: rng.choice(node.scale.values) for node in model.inputs}
    for node in rng.sample(model.inputs, min(unknown, len(model.inputs))):
        first, second = rng.sample(node.scale.values, 2)
        alternative[node.name] = rng.choice([None, (first, second), {first: 0.25, second: 0.75}])
    return alternative


def rule_cases(model):
    """Each way that the interval rules can turn out: its probability, and a result for each (node, row)."""
    rows = [
        ((node.index, row), [value for value, weight in enumerate(weights) if weight])
        for node in model.order
        if node.rules is not None
        for row, weights in enumerate(node.rules.weights.tolist())
    ]
    for results in product(*(values for _, values in rows)):
        chance = 1.0
        for _, values in rows:
            chance /= len(values)
        yield chance, {key: result for (key, _), result in zip(rows, results, strict=True)}


def plainly(model, inputs, rules):
    """Every attribute's value index by node index, for input indices and one of ``rule_cases``."""
    values = {node.index: value for node, value in zip(model.inputs, inputs, strict=True)}
    for node in model.order:
        if node.children:
            row = 0
            for argument in node.arguments:
                row = row * len(model.nodes[argument].scale) + values[argument]
            values[node.index] = rules[node.index, row]
    return values
