"""Files for DEXi, which hold each alternative's results as DEXi itself would compute them."""

from pathlib import Path

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError
from tiltpoint.base.text import FilePath
from tiltpoint.engine.evaluate.evaluator import evaluator_of_all, given_weights
from tiltpoint.engine.evaluate.methods import Spread
from tiltpoint.engine.evaluate.weigh import certain
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.dexi.data import write_data
from tiltpoint.model.dexi.writing import write_model
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

MAX_STORED_VALUES = 1_000_000
"""Alternatives times attributes."""


def save(model: Model, path: FilePath, alternatives: Alternatives | None = None) -> None:
    """Write a ``.dxi`` file, whole or not at all. A model that was loaded keeps everything in its file.

    After an edit, the stored alternatives are evaluated afresh. The file's settings, its marks for entered rules, and
    elements that Tiltpoint does not know are kept. Where DEXi would derive a table's rules differently, it is told that
    all were entered, and the true marks go in an element that it skips.

    DEXi links attributes by name, so in a model with links, namesakes that are not linked are saved under their longer
    names, such as "Soil/Quality". The tests open written models with DEXiPy, but not with the desktop programs.
    """
    data = model_bytes(model, alternatives)
    with atomic_write(Path(path)) as stream:
        stream.write(data)


def model_bytes(model: Model, alternatives: Alternatives | None = None) -> bytes:
    """A ``.dxi`` file, with ``alternatives`` after those that the model stores."""
    return write_model(model, alternatives, _evaluated)


def data_bytes(model: Model, alternatives: Alternatives, *, tab: bool = True) -> bytes:
    """A tab-separated or CSV data file."""
    return write_data(model, alternatives, _evaluated, tab=tab)


def require_room(model: Model, alternatives: int) -> None:
    """Refuse more alternatives than a file for DEXi may hold."""
    if alternatives > (most := MAX_STORED_VALUES // len(model.nodes)):
        raise InputError(f"A file for DEXi may hold {most:,} alternatives of this model. Write CSV or Excel instead.")


def _evaluated(model: Model, alternatives: Alternatives) -> dict[int, Spread]:
    """By node index, the inputs' weights and the aggregates' sets."""
    require_room(model, len(alternatives))
    values, weights = evaluator_of_all(model, None, "set", True).weigh_many(alternatives)
    found = {}
    for node, column in values.items():
        if node.is_input:
            listed, places = given_weights(model, alternatives, node)
            found[node.index] = listed[:, places]
        else:
            found[node.index] = certain(node, column)
            found[node.index][:, column == VAGUE] = weights.get(node, 0)
    return found
