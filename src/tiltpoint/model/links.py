"""DEXi's files hold no links: a leaf stands for a namesake with the same scale."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from tiltpoint.base.names import unique_names
from tiltpoint.model.attribute import Node
from tiltpoint.model.scale import Continuous, Scale


class Namesake(NamedTuple):
    index_in_file: int
    aggregate: bool
    scale: Scale | Continuous | None


def links_among(group: Sequence[Namesake], parents: Sequence[int | None]) -> dict[int, int]:
    """DEXi's rule: a leaf stands for the only aggregate of its name, or else for the last such leaf."""
    leaves = [each for each in group if not each.aggregate]
    aggregates = [each for each in group if each.aggregate]
    links = {}
    for leaf in leaves:
        target = aggregates[0] if len(aggregates) == 1 else leaves[-1]
        above: int | None = leaf.index_in_file
        while above is not None and above != target.index_in_file:
            above = parents[above]
        if above is None and (target.scale is leaf.scale or _compared(target.scale) == _compared(leaf.scale)):
            links[leaf.index_in_file] = target.index_in_file
    return links


def _compared(scale: Scale | Continuous | None) -> Hashable:
    if not isinstance(scale, Scale):
        return scale
    names = tuple(name.strip() for name in scale.values)
    return names, scale.order, scale.descriptions, scale.ordered and scale.groups, scale.label


def names_to_change(nodes: Sequence[Node]) -> dict[int, str]:
    """New names, by index, for the attributes whose present ones would make DEXi link them otherwise."""
    groups = defaultdict(list)
    for node in nodes:
        groups[node.written_name.strip()].append(node)
    parents, clashing = [node.parent for node in nodes], []
    for group in (group for group in groups.values() if len(group) > 1):
        links = links_among([Namesake(n.index, bool(n.children), n.written_scale) for n in group], parents)
        pairs = {(links.get(node.index, node.index), node.target) for node in group}
        if not len(pairs) == len({theirs for theirs, _ in pairs}) == len({ours for _, ours in pairs}):
            clashing += [node for node in group if node.link is None]
    names = unique_names((node.name for node in clashing), groups)
    return dict(zip((node.index for node in clashing), names, strict=True))
