"""Attributes as authors write them, and as they stand in a model."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from tiltpoint.base.errors import InputError
from tiltpoint.model.rules import Discretise, Rules, RuleSource
from tiltpoint.model.scale import Continuous, Scale
from tiltpoint.model.thresholds import Cut


@dataclass(frozen=True, eq=False, repr=False)
class Attribute:
    """An input or, with ``children``, an aggregate. Using one object in several places links them.

    ``rules`` is a function of the children's value names, a mapping from tuples of them, or the results in row order
    (the last child varying fastest). A result may be several names: an interval rule.

    A combination that a mapping leaves out may give any value. A list of names will do for the ``scale``.

    Examples:
        >>> from tiltpoint import Attribute, Continuous, Discretise, Model
        >>> price = Attribute("Price", Continuous("descending", "EUR"))
        >>> cost = Attribute("Cost", ["high", "low"], [price], Discretise([20_000], ["low", "high"]))
        >>> safety = Attribute("Safety", ["poor", "fair", "good"])
        >>> def buy(cost, safety):
        ...     return "yes" if cost == "low" and safety != "poor" else "no"
        >>> car = Model(Attribute("Car", ["no", "yes"], [cost, safety], buy))
        >>> for change in tiltpoint.reach(car, {"Price": 23_500, "Safety": "poor"}).plans[0].changes:
        ...     print(change.attribute, change.before, "->", change.after)
        Price 23500.0 -> at most 20000 EUR
        Safety poor -> fair
    """

    name: str
    scale: Scale | Continuous | Sequence[str] | None
    children: Sequence["Attribute"] = ()
    rules: RuleSource | Rules | Discretise | None = None
    _: KW_ONLY
    description: str = ""
    link: "Attribute | None" = None
    """The attribute, elsewhere in the model, that this leaf stands for."""
    origin: int | None = None
    """Its place among the attributes of the file that the model was read from."""

    def __repr__(self) -> str:
        return f"Attribute({self.name!r})"


@dataclass(frozen=True, eq=False)
class Node:
    """One place in a model's tree. Other places are referred to by their index in file order."""

    index: int
    name: str
    """Unique among nodes that are not links: the written name, or the shortest path that tells it apart."""
    written_name: str
    description: str
    declared_scale: Scale | None
    """For a continuous input, the intervals between all the thresholds that the model applies to it."""
    parent: int | None
    depth: int
    children: tuple[int, ...]
    arguments: tuple[int, ...]
    """``children``, with each link replaced by its target."""
    link: int | None
    rules: Rules | None
    continuous: Continuous | None
    """The scale of a number, before any thresholds cut it."""
    bands: tuple[tuple[Cut, ...], Rules] | None
    """Over a continuous child: this aggregate's own thresholds and rules. ``rules`` also has other parents' cuts."""
    origin: int | None

    @property
    def target(self) -> int:
        """The index of the attribute that this place shows."""
        return self.index if self.link is None else self.link

    @property
    def written_scale(self) -> Scale | Continuous | None:
        return self.continuous or self.declared_scale

    @property
    def scale(self) -> Scale:
        if self.declared_scale is None:
            raise InputError(f'"{self.name}" has no scale. Give it one in the model.')
        return self.declared_scale

    @property
    def is_input(self) -> bool:
        return not self.children and self.link is None

    @property
    def fault(self) -> str | None:
        """What keeps this attribute from having a value, whatever its arguments are."""
        if self.declared_scale is None:
            return "has no scale"
        return "has no rules" if self.children and self.rules is None else None
