"""From nested attributes to a flat list of nodes, with links, names and rules resolved."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from tiltpoint.base.errors import InputError
from tiltpoint.base.frozen import quick
from tiltpoint.base.names import unique_names
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.links import Namesake, links_among
from tiltpoint.model.rules import Discretise, Rules, marks_of, tabulate
from tiltpoint.model.scale import Continuous, Scale
from tiltpoint.model.thresholds import Cut, check_cuts

MAX_ATTRIBUTES = 100_000
MAX_DEPTH = 200
TOO_LARGE = f"A model may have {MAX_ATTRIBUTES:,} attributes in {MAX_DEPTH} levels. Split this one."
_node = quick(Node)


@dataclass(slots=True)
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
    targets = [index if place.link is None else _target(places, index) for index, place in enumerate(places)]
    names = _unique_names(places)
    cuts: dict[int, set[Cut]] = defaultdict(set)
    for place in places:
        if place.children and isinstance(place.attribute.rules, Discretise):
            cuts[targets[place.children[0]]].update(_cuts(place.attribute.rules))

    numbers = [place.scale if isinstance(place.scale, Continuous) else None for place in places]
    scales = [place.scale if isinstance(place.scale, Scale) else None for place in places]
    nodes, index = [], 0
    try:
        for index, number in enumerate(numbers):
            if number is not None and not places[index].children:
                scales[index] = number.intervals(sorted(cuts[targets[index]]))
        for index, (place, target) in enumerate(zip(places, targets, strict=True)):
            attribute, arguments = place.attribute, tuple(map(targets.__getitem__, place.children))
            rules, bands = (
                _rules(attribute, [scales[a] for a in arguments], scales[index]) if arguments else (None, None)
            )
            nodes.append(
                _node(
                    index=index,
                    name=names[target],
                    written_name=attribute.name,
                    description=attribute.description,
                    declared_scale=scales[target],
                    parent=place.parent,
                    depth=place.depth,
                    children=tuple(place.children),
                    arguments=arguments,
                    link=None if place.link is None else target,
                    rules=rules,
                    continuous=numbers[target],
                    bands=bands,
                    origin=attribute.origin,
                )
            )
    except InputError as error:  # Entering ``at`` for each attribute would slow every load.
        raise InputError(f'Attribute "{names[targets[index]]}": {error.text}') from None
    return tuple(nodes)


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
        if not (scale is None or isinstance(scale, (Scale, Continuous))):
            scale = Scale(scale)
        places.append(_Place(attribute, scale, parent, depth, first.get(attribute)))
        if parent is not None:
            places[parent].children.append(index)
        if first.setdefault(attribute, index) == index and attribute.children:
            pending += [(child, index, depth + 1) for child in reversed(attribute.children)]
    for place in places:
        if (target := place.attribute.link) is not None:
            if target not in first or place.children:
                raise InputError(f'The link "{place.attribute.name}" must be a leaf, and its target in the model.')
            place.link = first[target]
    return places


def _link_by_name(places: list[_Place]) -> None:
    groups = defaultdict(list)
    for index, place in enumerate(places):
        if place.link is None:
            groups[place.attribute.name.strip()].append(index)
    parents = [place.parent for place in places]
    for group in (group for group in groups.values() if len(group) > 1):
        namesakes = [Namesake(index, bool(places[index].children), places[index].scale) for index in group]
        for leaf, target in links_among(namesakes, parents).items():
            places[leaf].link = target


def _target(places: list[_Place], index: int) -> int:
    while (link := places[index].link) is not None:
        index = link
    return index


def _unique_names(places: list[_Place]) -> dict[int, str]:
    """Lengthen clashing names by one ancestor at a time; number those whose whole paths clash."""
    own = {i: place.attribute.name.strip() or "(unnamed)" for i, place in enumerate(places) if place.link is None}
    if len(set(own.values())) == len(own):
        return own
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


def _rules(
    attribute: Attribute, arguments: list[Scale | None], result: Scale | None
) -> tuple[Rules | None, tuple[tuple[Cut, ...], Rules] | None]:
    """``Node.rules`` and ``Node.bands``."""
    source = attribute.rules
    scales = [scale for scale in arguments if scale is not None]
    if source is None or result is None or len(scales) < len(arguments):
        return None, None
    thresholds = scales[0].thresholds if len(scales) == 1 else None
    if not isinstance(source, Discretise):
        rules = tabulate(source, scales, result)
        return rules, None if thresholds is None else (tuple(thresholds.cuts), rules)
    if thresholds is None:
        raise InputError("Thresholds need exactly one child, with a continuous scale.")
    cuts = _cuts(source)
    check_cuts(cuts, len(source.results.weights if isinstance(source.results, Rules) else source.results))
    if len(cuts) == len(thresholds.cuts):
        own = tabulate(source.results, scales, result)
        return own, (tuple(cuts), own)
    own = tabulate(source.results, [Continuous().intervals(cuts)], result)
    # The input's intervals are finer than these rules' own where another parent cuts it too.
    rows = [0, *(bisect_right(cuts, cut) for cut in thresholds.cuts)]
    return Rules((len(rows),), own.weights[rows], marks_of(own.entered[rows]), own.filling), (tuple(cuts), own)
