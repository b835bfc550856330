"""From nested attributes to a flat list of nodes, with links, names and rules resolved."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import unique_names
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.rules import Discretise, Rules, tabulate
from tiltpoint.model.scale import Continuous, Scale
from tiltpoint.model.thresholds import Cut, check_cuts

MAX_ATTRIBUTES = 100_000
MAX_DEPTH = 200
TOO_LARGE = f"A model may have {MAX_ATTRIBUTES:,} attributes in {MAX_DEPTH} levels. Split this one."


@dataclass
class _Place:
    attribute: Attribute
    scale: Scale | Continuous | None
    parent: int | None
    depth: int
    link: int | None
    children: list[int] = field(default_factory=list)


def assemble(roots: Sequence[Attribute], *, linking: bool) -> tuple[Node, ...]:
    """The nodes in file order. With ``linking``, leaves link by name as they do in DEXi."""
    places = _flatten(roots)
    if linking:
        _link_by_name(places)
    targets = [_target(places, index) for index in range(len(places))]
    names = _unique_names(places)
    cuts: dict[int, set[Cut]] = defaultdict(set)
    for place in places:
        if isinstance(place.attribute.rules, Discretise) and place.children:
            cuts[targets[place.children[0]]].update(_cuts(place.attribute.rules))

    scales: list[Scale | None] = []
    tables: list[Rules | None] = []
    for index, place in enumerate(places):
        scale = place.scale
        if isinstance(scale, Continuous):
            with at(f'Attribute "{names[targets[index]]}"'):
                scale = None if place.children else scale.intervals(sorted(cuts[targets[index]]))
        scales.append(scale)
    for index, place in enumerate(places):
        with at(f'Attribute "{names[targets[index]]}"'):
            tables.append(_rules(place.attribute, [scales[targets[c]] for c in place.children], scales[index]))

    return tuple(
        Node(
            index=index,
            name=names[targets[index]],
            written_name=place.attribute.name,
            description=place.attribute.description,
            declared_scale=scales[targets[index]],
            parent=place.parent,
            depth=place.depth,
            children=tuple(place.children),
            arguments=tuple(targets[child] for child in place.children),
            link=None if place.link is None else targets[index],
            rules=tables[index],
        )
        for index, place in enumerate(places)
    )


def _flatten(roots: Sequence[Attribute]) -> list[_Place]:
    places: list[_Place] = []
    first: dict[Attribute, int] = {}
    pending: list[tuple[Attribute, int | None, int]] = [(root, None, 0) for root in reversed(roots)]
    while pending:
        attribute, parent, depth = pending.pop()
        index = len(places)
        if index >= MAX_ATTRIBUTES or depth > MAX_DEPTH:
            raise InputError(TOO_LARGE)
        scale = attribute.scale
        if not (scale is None or isinstance(scale, Scale | Continuous)):
            scale = Scale(scale)
        places.append(_Place(attribute, scale, parent, depth, first.get(attribute)))
        if parent is not None:
            places[parent].children.append(index)
        if first.setdefault(attribute, index) == index:
            pending.extend((child, index, depth + 1) for child in reversed(attribute.children))
    return places


def _link_by_name(places: list[_Place]) -> None:
    """DEXi's rule: a leaf stands for the only aggregate of its name, or else for the last such leaf."""
    namesakes = defaultdict(list)
    for index, place in enumerate(places):
        if place.link is None:
            namesakes[place.attribute.name].append(index)
    for group in namesakes.values():
        leaves = [index for index in group if not places[index].children]
        aggregates = [index for index in group if places[index].children]
        for leaf in leaves:
            candidate = aggregates[0] if len(aggregates) == 1 else leaves[-1]
            if candidate not in _lineage(places, leaf) and places[candidate].scale == places[leaf].scale:
                places[leaf].link = candidate


def _target(places: list[_Place], index: int) -> int:
    while (link := places[index].link) is not None:
        index = link
    return index


def _lineage(places: list[_Place], index: int) -> list[int]:
    line = [index]
    while (parent := places[line[-1]].parent) is not None:
        line.append(parent)
    return line


def _unique_names(places: list[_Place]) -> dict[int, str]:
    """Lengthen clashing names by one ancestor at a time; number those whose whole paths clash."""
    own = {i: place.attribute.name.strip() or "(unnamed)" for i, place in enumerate(places) if place.link is None}
    names = dict(own)
    reached = {index: index for index in names}
    while True:
        counts = Counter(names.values())
        longer = {
            index: parent
            for index, name in names.items()
            if counts[name] > 1 and (parent := places[reached[index]].parent) is not None
        }
        if not longer:
            break
        for index, parent in longer.items():
            names[index], reached[index] = f"{own[parent]}/{names[index]}", parent
    clashing = [name for name, count in counts.items() if count > 1]
    return dict(zip(names, unique_names(names.values(), clashing, form="{} #{}", first=1), strict=True))


def _cuts(rules: Discretise) -> list[Cut]:
    return [cut if isinstance(cut, Cut) else Cut(float(cut)) for cut in rules.cuts]


def _rules(attribute: Attribute, arguments: list[Scale | None], result: Scale | None) -> Rules | None:
    source = attribute.rules
    scales = [scale for scale in arguments if scale is not None]
    if source is None or result is None or not arguments or len(scales) < len(arguments):
        return None
    if not isinstance(source, Discretise):
        return tabulate(source, scales, result)
    if len(scales) != 1 or scales[0].thresholds is None:
        raise InputError("Thresholds need exactly one child, with a continuous scale.")
    cuts = _cuts(source)
    check_cuts(cuts, len(source.results))
    own = tabulate(source.results, [Continuous().intervals(cuts)], result)
    # The input's intervals are finer than these rules' own where another parent cuts it too.
    rows = [0, *(bisect_right(cuts, cut) for cut in scales[0].thresholds.cuts)]
    return tabulate(own.weights[rows], scales, result)
