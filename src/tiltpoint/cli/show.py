"""``tiltpoint show``."""

import argparse
from dataclasses import asdict, replace
from typing import Any

from tiltpoint.analyses.model_wording import (
    checks_document,
    description_document,
    description_table,
    rules_document,
    weights_document,
)
from tiltpoint.analyses.rules import rules
from tiltpoint.analyses.tree import Finding, describe
from tiltpoint.analyses.weights import weights
from tiltpoint.base.errors import InputError
from tiltpoint.cli._inputs import add_model_argument
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.model.dexi.reading import load
from tiltpoint.present.document import Document
from tiltpoint.present.terminal import progress_bar


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument("--goal", metavar="ATTRIBUTE", help="show only this attribute and the tree below it")
    parser.add_argument("--rules", action="store_true", help="add every rule")
    parser.add_argument("--merged", action="store_true", help="add the rules, merged into ranges of values")
    parser.add_argument("--weights", action="store_true", help="add the attributes' weights")
    parser.add_argument("--normalised", action="store_true", help="add the weights, per scale rather than per step")
    parser.add_argument("--check", action="store_true", help="find rules, values and inputs that never come into play")
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    output = Output(args)
    with_rules, with_weights = args.rules or args.merged, args.weights or args.normalised
    if (with_rules or with_weights) and output.kind not in (None, "json"):
        raise InputError('One table holds only the tree. Use "tiltpoint analyse rules" or "tiltpoint analyse weights".')
    model = load(args.model)
    found = describe(model, attribute=args.goal)
    ruled = [place.attribute for place in found.attributes if place.rules and with_rules]
    tables = [rules(model, name, merged=args.merged) for name in ruled]
    shares = weights(model, goal=args.goal, normalised=args.normalised) if with_weights else ()

    checked: tuple[Finding, ...] = ()
    if args.check:
        from tiltpoint.analyses.checks import check

        with progress_bar("Checking") as progress:
            checked = check(model, goal=args.goal, progress=progress)
    whole = replace(found, findings=found.findings + checked)

    def document() -> Document:
        yield from description_document(found)
        if args.check:
            yield from checks_document(checked)
        for table in tables:
            yield from rules_document(table, model)
        if shares:
            yield from weights_document(shares, normalised=args.normalised)

    def json() -> dict[str, Any]:
        record = asdict(whole)
        if with_rules:
            record["rules"] = [asdict(table) for table in tables]
        if with_weights:
            record["weights"] = [asdict(share) for share in shares]
        return record

    output.emit(document=document, table=lambda: description_table(whole), json=json)
