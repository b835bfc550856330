"""``tiltpoint evaluate``."""

import argparse
from itertools import chain

from tiltpoint.analyses.evaluation_wording import evaluations_document, records, result_columns, unfinished
from tiltpoint.base.errors import InputError
from tiltpoint.cli._inputs import Inputs, add_grouping_arguments, add_input_arguments
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.engine.evaluate.evaluator import evaluator_of_all
from tiltpoint.engine.evaluate.methods import METHODS
from tiltpoint.present.terminal import progress_bar, say
from tiltpoint.tables.frames import joined


def add_method_arguments(parser: argparse.ArgumentParser, *, method: bool = True) -> None:
    """Add ``--like-dexi``, and ``--method`` if wanted."""
    if method:
        parser.add_argument(
            "--method", choices=METHODS, default="set", help="how uncertain values combine (default: set)"
        )
    parser.add_argument(
        "--like-dexi", action="store_true", help="treat a linked attribute's copies as independent, as DEXi does"
    )


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--goal", metavar="ATTRIBUTE", help="evaluate only this aggregate and what it depends on")
    add_method_arguments(parser)
    parser.add_argument("--tree", action="store_true", help="show every attribute, even for many alternatives")
    add_grouping_arguments(parser)
    add_output_arguments(parser, extra=[".dxi", ".tab"])


def run(args: argparse.Namespace) -> None:
    output = Output(args)
    if output.kind == "dxi" and args.table is None:
        raise InputError("The model already stores these alternatives. Give a table to add to a copy of it.")
    inputs = Inputs(args)
    evaluator = evaluator_of_all(inputs.model, args.goal, args.method, args.like_dexi)
    for warning in unfinished(evaluator):
        say(warning, stderr=True)
    if inputs.uses:
        from tiltpoint.analyses.breakdown import breakdown_document, breakdown_table
        from tiltpoint.tables.groups import read_grouping

        if output.kind in ("dxi", "tab"):
            raise InputError("--size and --by give totals, which DEXi's files cannot hold. Write Excel or CSV.")
        own, rows = inputs.read(evaluator.needed)
        totals = breakdown_table(evaluator, evaluator.many(rows), read_grouping(own, args.size, args.by))
        output.emit(document=lambda: breakdown_document(totals), table=lambda: totals, like=own)
        return
    chunks = inputs.chunks(evaluator.needed)
    first = next(chunks)

    def for_dexi() -> bytes:
        from tiltpoint.analyses.saving import data_bytes, model_bytes

        return (model_bytes if output.kind == "dxi" else data_bytes)(inputs.model, first.alternatives)

    with progress_bar("Evaluating") as progress:
        results = ((given, evaluator.many(given.alternatives, progress)) for given in chain([first], chunks))
        document = evaluations_document(evaluator, ((g.alternatives, found) for g, found in results), tree=args.tree)
        output.emit(
            document=lambda: document,
            table=lambda: (
                joined(given.table, result_columns(evaluator, given.alternatives, found)) for given, found in results
            ),
            json=lambda: (
                record for given, found in results for record in records(inputs.model, given.alternatives, found)
            ),
            extra={".dxi": for_dexi, ".tab": for_dexi},
            like=first.table,
        )
