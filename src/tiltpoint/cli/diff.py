"""``tiltpoint diff``."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from tiltpoint.analyses.difference import difference
from tiltpoint.analyses.difference_wording import difference_document, difference_table
from tiltpoint.base.settings import flag, spelled
from tiltpoint.cli._inputs import Inputs, add_input_arguments
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.dexi.reading import load
from tiltpoint.model.model import Model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "This lists the attributes, scales and rules that differ, the table's rows whose outcome changes, and the "
        "share of all combinations of inputs that do. The table may use either model's names."
    )
    parser.add_argument("old", type=Path, metavar="OLD", help="a .dxi file")
    add_input_arguments(
        parser, model_help="a later version of it", table_help="alternatives, to see which change outcome"
    )
    parser.add_argument("--goal", metavar="ATTRIBUTE", help="whose outcomes to compare (default: the model's goal)")
    parser.add_argument("--seed", type=int, default=0, help="the random seed, where the shares must be sampled")
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    output, old, new = Output(args), load(args.old), load(args.model)

    def read(model: Model, needed: Sequence[Node]) -> Alternatives:
        own = argparse.Namespace(**vars(args) | {"model": args.old if model is old else args.model})
        return Inputs(own).read(needed).alternatives

    wanted = args.table or args.alternative or args.mapping or args.sheet
    found = difference(old, new, read if wanted else None, goal=args.goal, seed=abs(args.seed))
    found = replace(found, notes=tuple(spelled(note, flag) for note in found.notes))
    output.emit(
        document=lambda: difference_document(found), table=lambda: difference_table(found), json=lambda: asdict(found)
    )
