"""``tiltpoint trials plan``."""

import argparse
from functools import partial
from pathlib import Path

from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.cli.trials._options import ROWS, add_terms, by_name, number, read_observed, terms_of
from tiltpoint.present.charts import save_chart
from tiltpoint.tables.files import read_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: tiltpoint trials plan suppliers.csv --uses 200 --cost 60 --value 4 --lower-is-better"
    parser.add_argument("table", metavar="OBSERVATIONS", type=Path, help="a table of results, or of beliefs")
    add = add_terms(parser).add_argument
    add("--time", metavar="T", type=number, help="instead of --uses: finish as many jobs as possible in this time")
    add("--discount", metavar="D", type=number, help="each trial's delay multiplies the benefit by this")

    add = parser.add_argument_group("the model").add_argument
    add("--beliefs", metavar="FILE", type=Path, help="a table with the columns alternative, mean, sd and sigma")
    add("--sigma", metavar="[NAME=]S", action="append", help="the standard deviation of one trial, where it is known")
    add(
        "--method",
        choices=["robust", "eurika", "fne", "prior-best"],
        default="robust",
        help="eurika is the 2007 paper's model, and the last two are its baselines (default: robust)",
    )
    add("--trials", metavar="[NAME=]N", action="append", help="value this allocation instead of finding the best")
    add("--chart", metavar="FILE", type=Path, help="draw the gain against the number of trials: .svg or .png")
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from tiltpoint.tables.records import from_records
    from tiltpoint.trials.files.columns import expected
    from tiltpoint.trials.files.observations import read_beliefs
    from tiltpoint.trials.files.records import plan_rows
    from tiltpoint.trials.planning.plan import plan
    from tiltpoint.trials.wording.advice import Display, plan_document
    from tiltpoint.trials.wording.charts import gain_chart

    output = Output(args)
    observed = read_observed(args)
    beliefs = dict(observed.beliefs)
    if args.beliefs is not None:
        beliefs |= read_beliefs(read_table(args.beliefs, expected=expected()), observed.names)
    names = list(dict.fromkeys([*observed.names, *beliefs]))
    given = by_name(args.trials, "trials", names)
    result = plan(
        observed.observations,
        alternatives=names,
        beliefs=beliefs,
        sigma=by_name(args.sigma, "sigma", names),
        method=args.method,
        trials=dict.fromkeys(names, given) if isinstance(given, float) else given,
        **terms_of(args, names),
    )
    if args.chart is not None:
        save_chart(gain_chart(result), args.chart)
    output.emit(
        document=lambda: plan_document(result, Display(observed.outcome, args.unit, ROWS)),
        table=lambda: from_records(plan_rows(result)),
        json=partial(plan_rows, result),
        like=observed.table,
    )
