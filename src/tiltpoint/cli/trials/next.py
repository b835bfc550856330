"""``tiltpoint trials next``."""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.cli.trials._options import ROWS, add_terms, number, read_observed, terms_of
from tiltpoint.present.terminal import say
from tiltpoint.tables.files import write_table
from tiltpoint.tables.table import Table

_MOST_AT_ONCE = 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example: tiltpoint trials next suppliers.csv --uses 200 --cost 60 --value 4 --lower-is-better "
        "--count 4 --save campaign.csv"
    )
    add = parser.add_argument
    add("table", metavar="TABLE", type=Path, nargs="?", help="the results so far, or a saved campaign")
    add("--count", "-n", metavar="N", type=int, default=1, help="hand out up to N trials at once (default: 1)")
    add("--alternatives", metavar="NAME", nargs="+", default=[], help="alternatives that the table does not name")
    add("--instances", metavar="NAME", nargs="+", help="hand out only these instances (default: any, or new ones)")
    add("--save", metavar="FILE", help="write the table with a row for each new trial; it may be a saved TABLE itself")
    add = add_terms(parser).add_argument
    add("--time-limit", metavar="T", type=number, help="the longest that a run may last; each trial gets its own limit")
    add("--no-cut", dest="cut", action="store_false", help="give every trial the whole time limit")
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from tiltpoint.tables.records import from_records
    from tiltpoint.trials.files.campaign_table import campaign_table, handed_out, refuse_loss, resume
    from tiltpoint.trials.files.observations import Observed
    from tiltpoint.trials.files.records import campaign_rows
    from tiltpoint.trials.wording.advice import Display, campaign_document

    save = None if args.save is None else Path(args.save)
    output = Output(args, inputs=[save])
    if not 0 <= args.count <= _MOST_AT_ONCE:
        raise InputError(f"{setting('count')} is {args.count}. Give a number from 0 to {_MOST_AT_ONCE:,}.")
    if args.table is None and not args.alternatives:
        raise InputError(f"Give a table of results, or start from nothing with {setting('alternatives')} NAME NAME ...")
    if save is not None and output.path is not None and save.resolve() == output.path.resolve():
        raise InputError(f"{save} is both {setting('save')} and {setting('output')}. Give each its own file.")
    observed = (Observed(Table(())) if args.table is None else read_observed(args)).with_names(args.alternatives)
    if save is not None and not args.overwrite:
        refuse_loss(save, args.table, observed)

    terms = terms_of(args, observed.names) | {"time_limit": args.time_limit, "cut": args.cut}
    campaign = resume(observed, instances=args.instances, **terms)
    new = list(islice(iter(campaign.ask, None), args.count))
    if save is not None:
        trials = [*observed.outstanding, *map(handed_out, new)]
        write_table(campaign_table(observed, trials), save, separator=output.separator(observed.table))
        stopping = " For a run that you stop at its limit, write > before its time." * (args.time_limit is not None)
        filling = f" Fill in each outcome as it comes.{stopping}" * bool(campaign.outstanding)
        say(f"Wrote {save}.{filling}", stderr=True)
    elif new and output.kind is None:
        say(f"Nothing was written. To keep these trials in a table, add {setting('save', 'FILE')}.", stderr=True)
    output.emit(
        document=lambda: campaign_document(campaign, Display(observed.outcome, args.unit, ROWS), new),
        table=lambda: from_records(campaign_rows(campaign, new)),
        json=partial(campaign_rows, campaign, new),
        like=observed.table,
    )
