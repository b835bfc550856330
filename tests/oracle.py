"""Every plan, tried in every case: the slow and plain meaning of a scenario."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise, product
from typing import NamedTuple

from tests.generate import plainly, random_alternative, random_model, rule_cases
from tiltpoint import Attribute, Model
from tiltpoint.model.thresholds import Cut, Thresholds


class Trial(NamedTuple):
    cost: Fraction
    count: int
    actions: tuple
    moves: dict
    """Input name to (where it goes from each value of its scale, price, the values that it may move from)."""
    ends: dict
    """Input name to {start: end}."""
    chance: float

    @property
    def key(self):
        return self.cost, self.count

    @property
    def sure(self):
        return self.chance > 1 - 1e-9


def exact(number):
    return number if number == math.inf else Fraction(str(number))


class Oracle:
    def __init__(self, model, alternative, scenario, step_costs=None, action_costs=None, bands=None):
        self.bands = {node.name: node.scale.thresholds for node in model.inputs} | (bands or {})
        self.numbers = {name: value for name, value in alternative.items() if isinstance(value, float)}
        self.own_actions = action_costs or {}
        self.model, self.scenario, self.own = model, scenario, step_costs or {}
        self.goal = model.find(scenario.get("goal", "goal"))
        self.to = scenario.get("to", "better")
        self.downward = self.goal.scale.ordered and (self.to in ("worse", "worst") or scenario.get("or_worse", False))
        self.weights = {
            node.name: self.read(node, alternative[node.name], self.bands[node.name]) for node in model.inputs
        }
        self.cases = [
            (chance * math.prod(weight for _, weight in pairs), [value for value, _ in pairs], rules)
            for pairs in product(*(weights.items() for weights in self.weights.values()))
            for chance, rules in rule_cases(model)
        ]
        self.today = [plainly(model, inputs, rules) for _, inputs, rules in self.cases]
        self.trials = [trial for trial in self.all_trials() if trial is not None]
        self.sure = sorted((trial for trial in self.trials if trial.sure), key=lambda trial: trial.key)
        self.minimal = []
        for trial in self.sure:
            if not any(other is not trial and self.within(other, trial) for other in self.sure):
                self.minimal.append(trial)

    @staticmethod
    def read(node, value, bands=None):
        if isinstance(value, float):
            return {bands.values[sum(value > at or (value == at and not closes) for at, closes in bands.cuts)]: 1}
        names = node.scale.values if value is None else [value] if isinstance(value, str) else value
        return {node.scale.values.index(n): names[n] if isinstance(names, dict) else 1 / len(names) for n in names}

    @property
    def at_end(self):
        scale = self.goal.scale
        end = {"better": len(scale) - 1, "worse": 0}.get(self.to)
        return all(scale.ranks[values[self.goal.index]] == end for values in self.today)

    @property
    def status(self):
        if all(trial.count for trial in self.sure):
            return "optimal" if self.sure else "impossible"
        return ("already worst" if self.downward else "already best") if self.at_end else "reached"

    def accepts(self, before, after):
        scale = self.goal.scale
        now, then, top = scale.ranks[before[self.goal.index]], scale.ranks[after[self.goal.index]], len(scale) - 1
        if self.to == "other":
            fine = before[self.goal.index] != after[self.goal.index]
        elif self.to in scale.values:
            fine = self.meets(self.goal, after, self.to, self.downward)
        else:
            fine = {"better": then > now or now == then == top, "worse": then < now or now == then == 0}
            fine = (fine | {"best": then == top, "worst": then == 0})[self.to]
        for node in map(self.model.find, self.scenario.get("keep", ())):
            fine &= node.scale.ranks[after[node.index]] >= node.scale.ranks[before[node.index]]
        for name, value in self.scenario.get("require", {}).items():
            fine &= self.meets(self.model.find(name), after, value, False)
        return fine

    @staticmethod
    def meets(node, values, name, downward):
        have, want, ranks = values[node.index], node.scale.values.index(name), node.scale.ranks
        if not node.scale.ordered:
            return have == want
        return ranks[have] <= ranks[want] if downward else ranks[have] >= ranks[want]

    def stated(self, node, start, end, own=None, usual=1):
        """The price that the scenario, or else ``own``, puts on a move; ``None`` if neither does."""
        for move in self.scenario.get("move", ()) if own is None else ():
            if (move["input"], move["from"], move["to"]) == (node.name, *(node.scale.values[v] for v in (start, end))):
                return exact(move["cost"])
        cost = (self.scenario.get("cost", {}) | self.rates).get(node.name) if own is None else own
        return None if cost is None else self.stepwise(node, start, end, cost, usual)

    def stepwise(self, node, start, end, cost, usual=1):
        if not node.scale.ordered:
            return exact(cost)
        rise = node.scale.ranks[end] - node.scale.ranks[start]
        cost = cost.get("better" if rise > 0 else "worse", usual) if isinstance(cost, dict) else cost
        free = self.scenario.get("one_sided") and (rise > 0) == self.downward and cost < math.inf
        return 0 if free else exact(cost) * abs(rise)

    @property
    def rates(self):
        return self.scenario.get("per_unit", {})

    def distance(self, node, start, end):
        """From the row's number or else, trying each end of each band, the furthest that gives ``start``."""
        bands = self.bands[node.name]
        edges = [-math.inf, *(exact(cut.at) for cut in bands.cuts), math.inf]
        spans = list(zip(bands.values, edges, edges[1:], strict=False))
        numbers = [edge for value, *ends in spans if value == start for edge in ends]
        if node.name in self.numbers and start in self.weights[node.name]:
            numbers = [exact(self.numbers[node.name])]
        targets = [(low, high) for value, low, high in spans if value == end]
        if not numbers or not targets:
            return math.inf
        # Between two bands of the target, the furthest number is halfway.
        if len(numbers) > 1:
            middles = [(one[1] + other[0]) / 2 for one, other in pairwise(targets)]
            numbers += [m for m in middles for value, low, high in spans if value == start and low <= m <= high]
        return max(min(low - n if n < low else n - high if n > high else 0 for low, high in targets) for n in numbers)

    def permitted(self, node, start, end):
        if start == end:
            return True
        scenario, rise = self.scenario, node.scale.ranks[end] - node.scale.ranks[start]
        return not (
            any(node in self.model.cone(self.model.find(name)) for name in scenario.get("fix", ()))
            or scenario.get("only", {}).get(node.name) == ("worse" if rise > 0 else "better")
            or node.scale.values[end] not in scenario.get("allow", {}).get(node.name, node.scale.values)
            or math.inf in (self.stated(node, start, end), self.own.get(node.name))
        )

    def price(self, node, start, end):
        if start == end:
            return 0
        if not self.permitted(node, start, end):
            return math.inf
        usual = self.scenario.get("default_cost", 1)
        stated = self.stated(node, start, end, self.own.get(node.name), usual)
        if node.name in self.rates:
            steps = abs(start - end) if node.scale.ordered else 1
            return stated and stated / steps * self.distance(node, start, end)
        driven = any(node.name in (*a.get("set", ()), *a.get("steps", ())) for a in self.scenario.get("action", ()))
        return stated if stated is not None else math.inf if driven else self.stepwise(node, start, end, usual)

    def shifted(self, node, start, actions):
        sets = {action["set"][node.name] for action in actions if node.name in action.get("set", ())}
        if len(sets) > 1:
            return None
        value = node.scale.values.index(sets.pop()) if sets else start
        steps = sum(action.get("steps", {}).get(node.name, 0) for action in actions)
        if not steps:
            return value
        return node.scale.ranks.index(max(0, min(node.scale.ranks[value] + steps, len(node.scale) - 1)))

    def choices(self, node, actions):
        """(direct move or None, {start: end}) for one input."""
        moved = {start: self.shifted(node, start, actions) for start in self.weights[node.name]}
        if None in moved.values():
            return
        if all(self.permitted(node, start, end) for start, end in moved.items()):
            yield None, moved
        values, here = range(len(node.scale)), set(moved.values())
        ways = [(end,) * len(values) for end in values if here != {end}]
        for end in range(min(here) + 1, max(here)) if node.scale.ordered else ():
            ways += [tuple(bound(value, end) for value in values) for bound in (max, min)]
        for goes in ways:
            price = max(self.price(node, value, goes[value]) for value in here)
            ends = {start: goes[value] for start, value in moved.items()}
            if price < math.inf and all(self.permitted(node, *move) for move in ends.items()):
                yield (goes, price, here), ends

    def action_cost(self, action):
        own = self.own_actions.get(action["name"])
        return exact(action["cost"] if own is None else own)

    def may_take(self, actions):
        names = {action["name"] for action in actions}
        return all(
            self.action_cost(action) < math.inf
            and names.issuperset(action.get("needs", ()))
            and names.isdisjoint(action.get("excludes", ()))
            and all(
                self.model.find(name).scale.values[start] in values
                for name, values in action.get("when", {}).items()
                for start in self.weights[name]
            )
            for action in actions
        )

    def all_trials(self):
        offered = self.scenario.get("action", ())
        subsets = (chosen for size in range(len(offered) + 1) for chosen in combinations(offered, size))
        for actions in filter(self.may_take, subsets):
            for picks in product(*(list(self.choices(node, actions)) for node in self.model.inputs)):
                named = dict(zip(self.weights, picks, strict=True))
                moves = {name: move for name, (move, _) in named.items() if move}
                yield self.trial(actions, moves, {name: ends for name, (_, ends) in named.items()})

    def trial(self, actions, moves, ends):
        count = len(actions) + len(moves)
        if count > self.scenario.get("max_changes", count):
            return None
        for combination in self.scenario.get("forbid", ()):
            held = ({self.model.find(n).scale.values[end] for end in ends[n].values()} for n in combination)
            if all(values & set(banned) for values, banned in zip(held, combination.values(), strict=True)):
                return None
        chance = 0
        for (weight, inputs, rules), before in zip(self.cases, self.today, strict=True):
            after = plainly(self.model, [to[start] for to, start in zip(ends.values(), inputs, strict=True)], rules)
            chance += weight * self.accepts(before, after)
        cost = sum(map(self.action_cost, actions)) + sum(price for _, price, _ in moves.values())
        return Trial(cost, count, tuple(action["name"] for action in actions), moves, ends, chance)

    def within(self, small, large):
        """Whether ``small`` is ``large`` with changes dropped or shortened, at no extra cost."""

        def shortens(name):
            (near, price, _), (far, dearer, starts) = small.moves[name], large.moves[name]
            ordered = self.model.find(name).scale.ordered
            between = (min(s, far[s]) <= near[s] <= max(s, far[s]) if ordered else near[s] == far[s] for s in starts)
            return price <= dearer and all(between)

        def same_end(name):
            if name in small.moves:
                return small.moves[name][0] == large.moves[name][0]
            return all(large.moves[name][0][end] == end for end in small.ends[name].values())

        if small.key > large.key:
            return False
        fewer = set(small.moves) <= set(large.moves) and set(small.actions) < set(large.actions)
        if fewer and all(map(same_end, large.moves)):
            return True
        return set(small.actions) <= set(large.actions) and all(n in large.moves and shortens(n) for n in small.moves)

    def find(self, plan):
        """The trial that has the actions and the effect on the inputs that ``plan`` states."""
        told = {change.attribute: change.result for change in plan.changes}

        def agrees(trial):
            for node in self.model.inputs:
                ends = trial.ends[node.name]
                names = tuple(node.scale.values[end] for end in sorted(set(ends.values())))
                moved = node.name in trial.moves or any(start != end for start, end in ends.items())
                if told.get(node.name) != ((names if len(names) > 1 else names[0]) if moved else None):
                    return False
            if set(trial.moves) != {change.attribute for change in plan.changes if change.direct}:
                return False
            for change in (change for change in plan.changes if change.bound):
                scale, goes = self.model.find(change.attribute).scale, trial.moves[change.attribute][0]
                if (
                    scale.values[(min if change.bound == "at least" else max)(goes, key=scale.ranks.__getitem__)]
                    != change.after
                ):
                    return False
            return trial.actions == plan.actions and math.isclose(trial.cost, plan.cost, abs_tol=1e-9)

        (trial,) = filter(agrees, self.trials)
        return trial


def random_scenario(rng, model, features):
    """A scenario, as the contents of its file, that uses each of ``features`` at random."""
    aggregates = [node for node in model.order if node.children]
    goal = rng.choice(aggregates) if rng.random() < 0.2 else model.find("goal")
    words = ["better", "better", "best", "worse", "worst"] * goal.scale.ordered
    scenario = {"goal": goal.name, "to": rng.choice([*words, rng.choice(goal.scale.values)])}
    if scenario["to"] in goal.scale.values and rng.random() < 0.3:
        scenario["or_worse"] = True
    others = [node for node in aggregates if node is not goal]

    def some(nodes, most=2):
        return rng.sample(list(nodes), min(len(nodes), rng.randint(1, most)))

    def price():
        return rng.choice([0, 0.1, 0.2, 0.3, 1, 2.5, 4])

    def step_cost(node):
        by_direction = {"better": price(), "worse": rng.choice([price(), math.inf])}
        return by_direction if node.scale.ordered and rng.random() < 0.4 else price()

    def move(node):
        start, end = rng.sample(node.scale.values, 2)
        return {"input": node.name, "from": start, "to": end, "cost": rng.choice([price(), price(), math.inf])}

    def action(name):
        nodes = some(model.inputs, 3)
        steps = {n.name: rng.choice([-1, 1, 1, 2]) for n in nodes if n.scale.ordered and rng.random() < 0.6}
        sets = {n.name: rng.choice(n.scale.values) for n in nodes if n.name not in steps}
        return {"name": name, "cost": price(), "set": sets, "steps": steps}

    def catalogue():
        actions = [action(name) for name in "ABCDE"[: rng.randint(2, 5)]]
        for entry, following in zip(actions[::2], actions[1::2], strict=False):
            if rng.random() < 0.5 and all(following["set"].get(n, v) == v for n, v in entry["set"].items()):
                entry["needs"] = [following["name"]]
            elif rng.random() < 0.5:
                entry["excludes"] = [rng.choice([other for other in actions if other is not entry])["name"]]
        for entry in actions:
            entry["cost"] *= -1 if rng.random() < 0.2 else 1
            if rng.random() < 0.2:
                entry["when"] = {node.name: some(node.scale.values, 3) for node in some(model.inputs, 1)}
        return actions

    makers = {
        "default_cost": lambda: rng.choice([0, 3, math.inf, math.inf]),
        "catalogue": catalogue,
        "one_sided": lambda: True,
        "fix": lambda: [node.name for node in some([*model.inputs, *others[:1]])],
        "cost": lambda: {node.name: step_cost(node) for node in some(model.inputs, 4)},
        "move": lambda: [move(node) for node in some(model.inputs, 3)],
        "only": lambda: {node.name: "better" for node in some(model.inputs) if node.scale.ordered},
        "allow": lambda: {node.name: some(node.scale.values) for node in some(model.inputs)},
        "keep": lambda: [node.name for node in some(others) if node.scale.ordered],
        "require": lambda: {node.name: rng.choice(node.scale.values) for node in some(others, 1)},
        "max_changes": lambda: rng.randint(1, 3),
        "forbid": lambda: [{n.name: [rng.choice(n.scale.values)] for n in some(model.inputs)} for _ in some("ab")],
        "action": lambda: [action(name) for name in "ABC"[: rng.randint(1, 3)]],
    }
    chosen = features if len(features) == 1 else [feature for feature in features if rng.random() < 0.35]
    return scenario | {feature.replace("catalogue", "action"): makers[feature]() for feature in chosen}


FEATURES = ("one_sided", "fix", "cost", "move", "only", "allow", "keep", "require", "max_changes", "forbid", "action")
FEATURES += ("default_cost", "catalogue")


def random_problem(rng, features=FEATURES, *, uncertain=None):
    """A model, an alternative and a scenario."""
    uncertain = rng.random() < 0.4 if uncertain is None else uncertain
    model = random_model(rng, inputs=rng.randint(2, 4 if uncertain else 5), intervals=uncertain * rng.randint(0, 2))
    alternative = random_alternative(rng, model, unknown=uncertain * rng.randint(0, 2))
    return model, alternative, random_scenario(rng, model, features)


def random_bands(rng, size, *, tangled):
    """One band for each value or, if ``tangled``, any values in any order."""
    values = rng.choices(range(size), k=rng.randint(2, 5)) if tangled else list(range(size))
    cuts = sorted(rng.sample([-7.5, 0, 2, 10.25, 30, 31, 80], len(values) - 1))
    return Thresholds([Cut(at, rng.random() < 0.5) for at in cuts], values)


def random_numeric_problem(rng, rows):
    """A model, alternatives, a scenario with prices per unit, and the bands that a mapping must give some inputs."""
    plain, _, scenario = random_problem(rng, uncertain=rng.random() < 0.2)
    names = [node.name for node in rng.sample(plain.inputs, rng.randint(1, 2))]
    mapped = {name for name in names if rng.random() < 0.5}
    bands = {n: random_bands(rng, len(plain.find(n).scale), tangled=n in mapped and rng.random() < 0.6) for n in names}
    made = {}
    for node in plain.order:
        continuous = node.name in bands.keys() - mapped
        scale = replace(node.scale, thresholds=bands[node.name]) if continuous else node.scale
        weights = node.rules.weights if node.children else ()
        results = [tuple(value for value, weight in zip(scale.values, row, strict=True) if weight) for row in weights]
        children = [made[argument] for argument in node.arguments]
        made[node.index] = Attribute(node.name, scale, children, results) if children else Attribute(node.name, scale)
    model = Model(made[plain.find("goal").index])
    scenario["per_unit"] = {name: rng.choice([0, 0.1, 0.1, 0.3, 1, 2.5]) for name in names}
    scenario["cost"] = {name: cost for name, cost in scenario.get("cost", {}).items() if name not in names}
    scenario["move"] = [m for m in scenario.get("move", ()) if m["input"] not in names or m["cost"] == math.inf]
    alternatives = [random_alternative(rng, model, unknown=rng.random() < 0.3) for _ in range(rows)]
    for alternative, name in product(alternatives, names):
        if rng.random() < 0.6:
            alternative[name] = float(rng.choice(bands[name].cuts).at + rng.choice([-12, -0.5, 0, 0.25, 3]))
    return model, alternatives, scenario, {name: bands[name] for name in mapped}
