"""The options that say what is wanted, what changes cost and what is ruled out."""

import argparse
import math
from dataclasses import replace
from pathlib import Path

from tiltpoint.base.errors import InputError, at
from tiltpoint.problem.scenario import KEYS, Scenario
from tiltpoint.problem.scenario_files import load_scenario, scenario_beside
from tiltpoint.tables.cells import read_number
from tiltpoint.tables.forms import read_document

_OPTIONS = "options"
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def add_limit_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Costs and limits on inputs, which need no knowledge of a model's rules."""
    group = parser.add_argument_group("scenario")
    group.add_argument(
        "--scenario",
        type=Path,
        metavar="FILE",
        help="costs, limits and actions, in TOML or Excel (default: those in TABLE's workbook)",
    )
    group.add_argument("--fix", action="append", metavar="ATTRIBUTE", help="leave it as it is; may be repeated")
    group.add_argument("--cost", action="append", metavar="INPUT=N", help="its cost per step; may be repeated")
    group.add_argument(
        "--default-cost",
        type=float,
        metavar="N",
        help="the cost of a step without a price (default: 1); inf rules such steps out",
    )
    group.add_argument("--currency", metavar="LABEL", help="what costs are counted in, such as EUR")
    group.add_argument(
        "--one-sided", action="store_true", default=None, help="steps against the wanted direction are free"
    )
    return group


def add_scenario_arguments(parser: argparse.ArgumentParser, *, target: bool = True) -> None:
    """The options of a question about a model. Those about what plans must achieve come with ``target``."""
    group = add_limit_arguments(parser)
    group.add_argument("--goal", metavar="ATTRIBUTE", help="the aggregate in question (default: the model's root)")
    if target:
        group.add_argument(
            "--to", metavar="TARGET", help="better (default), worse, best, worst, or a value: that value or better"
        )
        group.add_argument("--or-worse", action="store_true", default=None, help="the value in --to, or worse")
        group.add_argument("--keep", action="append", metavar="AGGREGATE", help="must not get worse; may be repeated")
        group.add_argument("--max-changes", type=int, metavar="N", help="the most changes that a plan may make")
    group.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="the most time for each alternative (default: 60)"
    )
    group.add_argument(
        "--engine", choices=["auto", "solver"], help="with solver, CP-SAT answers and the model is not compiled"
    )


def scenario_of(args: argparse.Namespace, table: Path | None = None) -> Scenario:
    """The scenario file, or else the one in the workbook ``table``, amended by the options named after its keys."""
    scenario = Scenario(source=_OPTIONS)
    if args.scenario is not None:
        scenario = load_scenario(args.scenario)
    elif table is not None and table.suffix.lower() in _WORKBOOKS:
        scenario = scenario_beside(read_document(table), str(table)) or scenario
    costs = dict(map(_cost, args.cost)) if args.cost else None
    options = {key: getattr(args, key, None) for key in KEYS} | {"cost": costs}
    if scenario.source != _OPTIONS and any(value is not None for value in options.values()):
        scenario = replace(scenario, source=f"{scenario.source} or {_OPTIONS}")
    return scenario.amended(**options)


def _cost(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    with at(f'--cost "{text}"'):
        if not name or math.isnan(cost := read_number(number)):
            raise InputError('Write an input and its cost per step, such as --cost "Tillage=2.5".')
    return name, cost
