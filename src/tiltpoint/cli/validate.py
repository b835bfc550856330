"""``tiltpoint validate``."""

import argparse
from functools import partial

from tiltpoint.base.errors import InputError
from tiltpoint.cli._inputs import Inputs, add_input_arguments
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.fitting.observations import Observations, from_table, observed_columns
from tiltpoint.fitting.validation import validation
from tiltpoint.fitting.wording import validation_columns, validation_document, validation_record
from tiltpoint.present.charts import IMAGE_KINDS, image
from tiltpoint.tables.frames import joined


def add_observation_arguments(parser: argparse.ArgumentParser) -> None:
    """Add ``MODEL TABLE``, and the options that say what was observed."""
    add_input_arguments(
        parser, table_help="alternatives and what was observed of them", alternative_help=argparse.SUPPRESS
    )
    group = parser.add_argument_group("observations")
    group.add_argument(
        "--observed",
        action="append",
        required=True,
        metavar="COLUMN",
        help="the goal's observed classes; or an aggregate's, as ATTRIBUTE=COLUMN or by its name; may be repeated",
    )
    group.add_argument("--goal", metavar="ATTRIBUTE", help="what the column observes (default: the model's goal)")
    group.add_argument("--group", metavar="COLUMN", help="a site or a year, whose rows are not independent")
    group.add_argument("--seed", type=int, default=0, help="the random seed of the folds and resamples")


def read_observations(args: argparse.Namespace) -> Observations:
    """What the arguments of ``add_observation_arguments`` name."""
    if args.table is None or args.alternative:
        raise InputError("Observations come as a whole table. Give one after the model, without --alternative.")
    inputs = Inputs(args)
    columns, table = observed_columns(inputs.model, args.observed, args.goal), next(inputs.tables(None))
    return from_table(inputs.model, table, columns, group=args.group, mapping=inputs.mapping, values=args.values)


def configure(parser: argparse.ArgumentParser) -> None:
    add_observation_arguments(parser)
    add_output_arguments(parser, extra=[f".{kind}" for kind in IMAGE_KINDS])


def run(args: argparse.Namespace) -> None:
    output, data = Output(args), read_observations(args)
    found = validation(data, args.seed)
    output.emit(
        document=lambda: validation_document(found),
        table=lambda: joined(data.table, list(validation_columns(found))),
        json=lambda: validation_record(found),
        extra={f".{kind}": partial(image, found.chart(), kind) for kind in IMAGE_KINDS},
        like=data.table,
    )
