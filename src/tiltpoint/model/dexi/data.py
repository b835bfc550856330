"""Writing the data files that DEXi imports. They are read like any other table."""

from tiltpoint.base.numbers import number_text
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import quoted, settle, write_value
from tiltpoint.model.dexi.labels import names_suffice, sure_labels
from tiltpoint.model.dexi.notation import value_string
from tiltpoint.model.dexi.reading import data_settings
from tiltpoint.model.dexi.writing import Evaluate, continuous_values
from tiltpoint.model.model import Model
from tiltpoint.tables.formulas import inert


def write_data(model: Model, alternatives: Alternatives, evaluate: Evaluate, *, tab: bool) -> bytes:
    """A tab-separated or CSV data file, laid out as the model's settings say, since that is what DEXi assumes.

    Where names repeat, as with links, it holds only the inputs, by their paths: DEXiWin would drop some otherwise.
    """
    settings, found = data_settings(model), evaluate(model, alternatives)

    def cells(node: Node) -> list[str]:
        if node.index not in found:
            return [""] * len(alternatives)
        if node.scale.thresholds is not None:
            numbers = continuous_values(node.scale.thresholds, alternatives, model.position[node.index])
            return ["" if number is None else number_text(number) for number in numbers]
        if settings.strings:
            return [value_string(weights) for weights in found[node.index].T.tolist()]
        values = (settle(tuple(weights)) for weights in found[node.index].T.tolist())
        texts = (write_value(node.scale, value, base=settings.base) for value in values)
        return [quoted(text) if settings.base is None and text in node.scale.values else text for text in texts]

    rows = [["", *map(alternatives.name, range(len(alternatives)))]]
    if names_suffice(model.nodes):
        listed = model.nodes if settings.aggregates else model.inputs
        rows += ([". " * node.depth * settings.indented + node.written_name.strip(), *cells(node)] for node in listed)
    else:
        labels = sure_labels(model.nodes)
        rows += ([labels[node.index], *cells(node)] for node in model.inputs)
    lines = (
        "\t".join(map(_cell, row)) if tab else ",".join('"' + _cell(text).replace('"', "'") + '"' for text in row)
        for row in (zip(*rows, strict=True) if settings.transposed else rows)
    )
    return "".join(f"{line}\r\n" for line in lines).encode("utf-8", "replace")


def _cell(text: str) -> str:
    """DEXi has no way to escape a line break or a tab."""
    return inert(" ".join(text.replace("\t", " ").splitlines()))
