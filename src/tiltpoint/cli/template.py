"""``tiltpoint template``: a workbook to fill in, or alternatives in the forms that DEXi opens."""

import argparse
from pathlib import Path

from tiltpoint.base.errors import InputError
from tiltpoint.cli._inputs import Inputs, add_input_arguments
from tiltpoint.cli._output import write_file
from tiltpoint.problem.scenario_files import load_scenario


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, table_help="alternatives to fill it with (default: an empty workbook)")
    parser.add_argument("--scenario", type=Path, metavar="FILE", help="a scenario to fill it with")
    parser.add_argument(
        "--output",
        "-o",
        type=Path,
        metavar="FILE",
        help="the workbook (default: the model's name with .xlsx); or for DEXi, a data file (.tab, .csv) "
        "or a copy of the model with the alternatives added (.dxi)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")


def run(args: argparse.Namespace) -> None:
    from tiltpoint.analyses.saving import data_bytes, model_bytes
    from tiltpoint.problem.template import template_bytes

    inputs = Inputs(args)
    model = inputs.model
    path = args.output or Path(f"{args.model.stem}.xlsx")
    kind = path.suffix.lower()
    if kind not in (".xlsx", ".tab", ".csv", ".dxi"):
        raise InputError(f"{path}: the extension chooses the format. Use one of: .xlsx, .tab, .csv, .dxi.")
    if path.exists() and not args.overwrite:
        raise InputError(f"{path} exists, and may hold your work. Choose a name with --output, or add --overwrite.")
    if args.scenario and kind != ".xlsx":
        raise InputError("Only a workbook can hold a scenario. Write .xlsx, or leave out --scenario.")
    if kind == ".dxi" and args.table is None:
        raise InputError("Give a table of the alternatives to add to the model's copy.")

    needed = model.inputs_of(*(root for root in model.roots if root.children))
    if kind == ".xlsx":
        table = None
        if args.table or args.alternative:
            given = inputs.read(needed)
            table = inputs.reader(needed).editable(*given)
        data = template_bytes(model, table, load_scenario(args.scenario) if args.scenario else None, inputs.mapping)
    else:
        alternatives = inputs.read(needed).alternatives
        data = (
            model_bytes(model, alternatives) if kind == ".dxi" else data_bytes(model, alternatives, tab=kind == ".tab")
        )
    write_file(path, lambda stream: stream.write(data))
