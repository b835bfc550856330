"""Random edits as plain data, and all that an edit may change."""

from tiltpoint.model.alternatives import encode


def state(model):
    def rules(node):
        cuts, own = node.bands or ((), node.rules)
        filling = own and own.filling
        return own and (
            cuts,
            own.weights.tolist(),
            own.marks,
            filling[:2],
            filling.weights and filling.rounding,
            own.marks and filling.held,
        )

    nodes = [(n.name, n.description, n.parent, n.link, n.declared_scale, n.continuous, rules(n)) for n in model.nodes]
    stored = [(name, encode(model, values, ())) for name, values in model.alternatives]
    return model.name, model.description, nodes, stored


def random_edit(rng, model):
    """It may be one that the model refuses."""
    new = f"n{rng.randrange(1000)}"
    values = rng.choice([["a", "b"], ["a", "b", "c"], ["v0", "v1"], ["v1", "v0", "v2"], "number", None])
    if not model.order:
        return {"edit": "with_attribute", "name": new, "values": values}
    node, other = rng.choice(model.order), rng.choice(model.order)
    parent = rng.choice([each for each in model.order if each.children] or [node])
    child = model.nodes[rng.choice(parent.arguments or [node.index])]

    def value(node):
        return rng.choice(node.declared_scale.values if node.declared_scale else ["none"])

    when = {model.nodes[a].name: value(model.nodes[a]) for a in parent.arguments if rng.random() < 0.8}
    own, table = {"attribute": node.name}, {"attribute": parent.name}
    seat = {"attribute": child.name, "under": parent.name}
    edits = {
        "with_rule": {**table, "when": when, "then": value(parent), "derive": rng.choice([None, True, False])},
        "with_rules": {**table, "results": [[value(parent), value(parent)], None], "rows": [0, 1]},
        "without_rule": {**table, "when": when},
        "with_entered": {**table, "when": when},
        "with_filling": {
            **table,
            "dominance": rng.random() < 0.8,
            "weights": [rng.randint(0, 5) for _ in parent.arguments],
        },
        "with_thresholds": {**table, "cuts": [[at, rng.random() < 0.5] for at in range(rng.randint(0, 3))]},
        "with_scale": {**own, "values": values or ["a"]},
        "with_value": {**own, "value": new, "like": rng.choice([None, value(node)])},
        "without_value": {**own, "value": value(node)},
        "with_value_name": {**own, "value": value(node), "name": new},
        "with_value_moved": {**own, "value": value(node), "position": rng.randrange(3)},
        "with_values_merged": {**own, "values": [value(node), value(node)]},
        "with_group": {**own, "value": value(node), "group": rng.choice(["bad", "good", "neutral"])},
        "with_order": {**own, "order": rng.choice(["ascending", "descending", "unordered"])},
        "with_reversed": own,
        "with_attribute": {"name": new, "values": values, "under": rng.choice([None, node.name, parent.name])},
        "without_attribute": rng.choice([seat, {"attribute": child.name, "like": value(child)}]),
        "with_moved": {**seat, "to": rng.choice([None, parent.name, other.name]), "position": 0},
        "with_copy": {"attribute": child.name, "under": other.name},
        "with_name": {**own, "name": rng.choice([new, other.name])},
        "with_description": {**own, "description": "One <&>\n\n two", "value": rng.choice([None, value(node)])},
        "with_link": {**own, rng.choice(["under", "replacing"]): other.name},
        "without_link": seat,
        "with_input": {"attribute": child.name},
    }
    name = rng.choice(list(edits))
    return {"edit": name, **edits[name]}
