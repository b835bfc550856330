"""``tiltpoint rank``."""

import argparse

from tiltpoint.analyses.ranking import ranking
from tiltpoint.analyses.ranking_wording import ranking_columns, ranking_document
from tiltpoint.cli._inputs import Inputs, add_input_arguments
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.engine.evaluate.evaluator import evaluator
from tiltpoint.tables.frames import joined


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The score is that of DEXiWin's method QQ2: the class, counted from 0, plus an offset within 0.5 that is "
        "higher for a better alternative. A row whose gaps leave its class uncertain has no rank."
    )
    add_input_arguments(parser)
    parser.add_argument("--goal", metavar="ATTRIBUTE", help="the aggregate to rank by (default: the model's goal)")
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    output, inputs = Output(args), Inputs(args)
    model, goal = inputs.model, inputs.model.goal(args.goal)
    given = inputs.read(model.inputs_of(goal))
    found = ranking(model, given.alternatives, goal)
    (classes,) = evaluator(model, [goal]).many(given.alternatives)
    output.emit(
        document=lambda: ranking_document(found, given.alternatives, classes),
        table=lambda: joined(given.table, ranking_columns(found, classes)),
        like=given.table,
    )
