"""The labels by which DEXiWin finds an attribute in a data file."""

import re
from collections import Counter
from collections.abc import Sequence

from tiltpoint.base.names import unique_names
from tiltpoint.model.attribute import Node


def _plain_ids(nodes: Sequence[Node]) -> list[str]:
    return [re.sub(r"\W", "_", node.written_name.strip()) for node in nodes]


def names_suffice(nodes: Sequence[Node]) -> bool:
    """Whether each name leads to its own attribute. DEXiWin takes a name for the ID of its first holder."""
    return len(set(map(str.lower, _plain_ids(nodes)))) == len(nodes)


def sure_labels(nodes: Sequence[Node]) -> list[str]:
    """For each node its path, whose first character is the separator; or its ID, where two have one path."""
    names = [node.written_name.strip() for node in nodes]
    separator = next((mark for mark in "/|\\~^#" if not any(mark in name for name in names)), "")
    paths: list[str] = []
    for node, name in zip(nodes, names, strict=True):
        paths.append(f"{'' if node.parent is None else paths[node.parent]}{separator}{name}")
    counts = Counter(paths)
    ids = unique_names(_plain_ids(nodes), key=str.lower, form="{}_{}", first=1)
    return [path if separator and counts[path] == 1 else own for path, own in zip(paths, ids, strict=True)]
