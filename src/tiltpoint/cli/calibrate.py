"""``tiltpoint calibrate``."""

import argparse
from dataclasses import replace
from pathlib import Path

from tiltpoint.analyses.saving import model_bytes
from tiltpoint.base.settings import flag, spelled
from tiltpoint.cli._output import Output, write_file
from tiltpoint.cli.validate import add_observation_arguments, read_observations
from tiltpoint.fitting.calibration import MOST_EDITS, calibration
from tiltpoint.fitting.wording import calibration_document, calibration_record, calibration_table


def configure(parser: argparse.ArgumentParser) -> None:
    add_observation_arguments(parser)
    fit = parser.add_argument_group("fitting")
    fit.add_argument("--max-edits", type=int, metavar="N", help=f"propose no more than this (default: {MOST_EDITS})")
    fit.add_argument(
        "--freeze",
        action="append",
        default=[],
        metavar="ATTRIBUTE",
        help='keep its rules and thresholds, or some rules, as in "ATTRIBUTE: CHILD <= VALUE"; may be repeated',
    )
    fit.add_argument("--from-scratch", action="store_true", help="keep only the tree and scales, and learn every table")
    out = parser.add_argument_group("output")
    out.add_argument("--output", "-o", type=Path, metavar="NEW.dxi", help="write the fitted model")
    out.add_argument("--format", choices=["json", "csv"], help="write the edits to standard output like this")
    out.add_argument("--overwrite", action="store_true", help="let the output replace the given model")
    parser.set_defaults(extensions=[".dxi"], separator=None)


def run(args: argparse.Namespace) -> None:
    path, report = Output(args).path, Output(argparse.Namespace(**vars(args) | {"output": None}))
    found = calibration(
        read_observations(args),
        freeze=args.freeze,
        max_edits=args.max_edits,
        from_scratch=args.from_scratch,
        seed=args.seed,
    )
    found = replace(found, notes=tuple(spelled(note, flag) for note in found.notes))
    if path is not None:
        write_file(path, lambda stream: stream.write(model_bytes(found.model)))
    report.emit(
        document=lambda: calibration_document(found),
        table=lambda: calibration_table(found),
        json=lambda: calibration_record(found),
    )
