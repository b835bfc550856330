"""Which column of a table holds which input, the names, the locks and the costs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, fold, listing, without_accents
from tiltpoint.model.attribute import Node
from tiltpoint.model.dexi.labels import sure_labels
from tiltpoint.model.mapping import FIX, NAMES, TableMapping, cost_column
from tiltpoint.model.model import Model
from tiltpoint.model.own_terms import Priced, priced_by, refuse_near_miss
from tiltpoint.tables.layout import unindented

_RESULTS = (
    *("outcome before", "outcome after"),
    *("status", "plan", "cost", "changes", "actions", "note", "outcome", "reason", "ties", "unknown", "currency"),
    *("statut", "coût", "changements", "remarque", "devise"),
    *("stanje", "načrt", "strošek", "spremembe", "ukrepi", "opomba", "valuta"),
)
"""Columns of our own output in each language, which may be fed back in beside an input called "Cost"."""
_PLACES_AND_TIMES = (
    *("region", "district", "county", "country", "site", "address", "year", "date"),
    *("departement", "commune", "pays", "adresse", "annee"),
    *("regija", "obcina", "kraj", "naslov", "leto", "datum"),
)
_REMARKS = ("note", "comment", "remark", "commentaire", "remarque", "opomba", "opombe")
_HINTED = 200


@dataclass
class Roles:
    """Columns by their place in the table, and inputs by their position in the model."""

    inputs: dict[int, int] = field(default_factory=dict)
    costs: dict[Priced, int] = field(default_factory=dict)
    special: dict[str, int] = field(default_factory=dict)
    """The columns of names and of locks."""
    others: list[int] = field(default_factory=list)
    """The columns that mean nothing to the model."""
    aggregates: dict[Node, int] = field(default_factory=dict)


def is_result(name: str) -> bool:
    """Whether a column is one that our own results have."""
    return name in _RESULTS or name.endswith(" (class)") or " = " in name


def is_description(name: str) -> bool:
    """Whether a column only says where or when, or holds remarks, so that nobody expects it to change a result."""
    plain = without_accents(name)
    return plain in _PLACES_AND_TIMES or plain.removesuffix("s") in _REMARKS


def expected_columns(model: Model, mapping: TableMapping | None = None) -> list[str]:
    """The names by which the header of a table of alternatives is recognised."""
    labels = sure_labels(model.nodes)
    names = (name for node in model.inputs for name in (node.name, node.written_name, labels[node.index]))
    return list(dict.fromkeys([*names, *(mapping.columns if mapping else ()), NAMES]))


def assign(model: Model, header: Sequence[str], needed: Collection[Node], mapping: TableMapping, source: str) -> Roles:
    """Each column's role. A needed input without a column, or any with two, is an error."""
    if not mapping.columns and (listed := dexi_listing(model, header)):
        places = {model.position[node.index]: place for place, node in enumerate(listed, 1) if node.is_input}
        return Roles(places, special={NAMES: 0})
    roles = Roles()

    def claim(role: dict, key: object, place: int, meaning: str) -> None:  # type: ignore[type-arg]
        if (other := role.setdefault(key, place)) != place:
            raise InputError(f'It repeats the column "{header[other]}": both give {meaning}. Keep one.')

    for place, name in enumerate(_meanings(model, header, mapping)):
        with at(source, f'column "{header[place]}"'):
            found = model.matches(name) if name else []
            if any(node.is_input for node in found):
                node = model.find(name)
                claim(roles.inputs, model.position[node.index], place, f'"{node.name}"')
            elif len(found) == 1 and found[0] not in roles.aggregates:
                roles.aggregates[found[0]] = place
            elif found:
                roles.others.append(place)
            elif fold(name) in (NAMES, FIX):
                claim(roles.special, fold(name), place, f'"{fold(name)}"')
            elif priced := cost_column(name):
                claim(roles.costs, priced_by(model, priced), place, f'the cost of "{priced}"')
            else:
                refuse_near_miss(model, name)
                roles.others.append(place)
    if missing := [node.name for node in needed if model.position[node.index] not in roles.inputs]:
        raise _missing(missing, [header[place] for place in roles.others], source)
    return roles


def dexi_listing(model: Model, header: Sequence[str]) -> Sequence[Node]:
    """The attributes, if ``header`` lists them as DEXi's data files do: in file order, after an empty corner.

    Only their order tells links and namesakes apart there.
    """
    if header and header[0] in ("", "name"):
        labels = [fold(unindented(name)) for name in header[1:]]
        paths = model.memo("paths", lambda: [fold(label) for label in sure_labels(model.nodes)])
        for nodes in (model.nodes, [node for node in model.nodes if not node.children], model.inputs):
            if len(nodes) == len(labels) and labels in (
                [fold(n.written_name) for n in nodes],
                [paths[n.index] for n in nodes],
            ):
                return nodes
    return ()


def _meanings(model: Model, header: Sequence[str], mapping: TableMapping) -> list[str]:
    """Each column's name after the mapping, or "" where it is a result of ours and not an input."""
    present = set(header)
    meanings = []
    for name in header:
        if (mapped := mapping.column(name)) is not None:
            meanings.append(mapped)
        elif f"{name} (input)" in present:
            meanings.append("")
        elif name.endswith(" (input)") and name.removesuffix(" (input)") in present:
            meanings.append(name.removesuffix(" (input)"))
        else:
            meanings.append(unindented(name))

    def shadowed(name: str) -> bool:
        nodes = model.matches(name)
        return any(node.name != name and node.name in meanings for node in nodes)

    return ["" if name in _RESULTS and shadowed(name) else name for name in meanings]


def _missing(missing: list[str], strays: list[str], source: str) -> InputError:
    index = NameIndex(strays[:_HINTED])
    hints = "".join(f' Is "{near}" meant to be "{name}"?' for name in missing[:12] if (near := index.nearest(name)))
    if len(strays) == 1 and sum(name in strays[0] for name in missing) > 1:
        hints = " The whole header is in one cell: split it with Text to Columns in Excel."
    names = listing(f'"{name}"' for name in missing)
    return InputError(
        f"{source}: there is no column for {names}.{hints} Give each input a column, left empty where it is unknown. "
        'A mapping can translate your own column names, and "tiltpoint template" writes a table to fill in.'
    )
