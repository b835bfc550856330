"""The files of hyperfine, pytest-benchmark, Google Benchmark and ``trials run``, as tables with a row a run."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold, listing, unique_names
from tiltpoint.base.notes import note
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import Faults, cell_text, plain_cell, read_texts
from tiltpoint.tables.layout import distinct, take
from tiltpoint.tables.records import from_records
from tiltpoint.tables.table import Column, Table
from tiltpoint.trials.files.columns import BOUGHT, Columns, named, numbers_in

_T = TypeVar("_T")
_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
_OWN = {"command", "instance", "status", "seconds", "charged"}
_TIMES = ("real_time", "cpu_time")


class Export(NamedTuple):
    """A program's results, and the columns to read unless others are named."""

    table: Table
    alternative: str
    outcome: str | None
    """``None`` if the table is now to be read like any other."""
    unit: str = ""
    """That of the outcomes that are chosen, unless their column's name tells it."""


class _Command(msgspec.Struct):
    command: str
    times: list[float]
    exit_codes: list[int | None] = []
    parameters: dict[str, Any] = {}


class _Statistics(msgspec.Struct):
    data: list[float] = []
    mean: float | None = None
    stddev: float | None = None
    rounds: int | None = None


class _Test(msgspec.Struct):
    name: str
    stats: _Statistics
    fullname: str = ""
    group: str | None = None
    params: dict[str, Any] | None = None


def export_in(table: Table, given: Columns) -> Export | None:
    """The runs in ``table``, if one of those programs wrote it. A JSON object comes as a table of one row."""
    if len(table) and (google := _as_googles(table)):
        return _google(google, given)
    if {*table.header} >= _OWN and not given.outcome and BOUGHT not in table.header:
        return _own(table)
    for key in {"results", "benchmarks", "runs"} & {*table.header} if len(table) == 1 and not table.grid else ():
        text = cell_text(table.columns[table.header.index(key)].values()[0])
        if text == "[]":
            raise InputError(f"{table.source}: there are no {key} in it. Run the benchmarks again.")
        if not text.startswith("[{"):
            continue
        entries = _parsed(text, list[dict[str, Any]], table)
        if entries[0].keys() >= _OWN:
            return _own(from_records(entries, table.source))
        if "command" in entries[0]:
            return _hyperfine(_parsed(text, list[_Command], table), table.source, given)
        if "stats" in entries[0]:
            return _pytest(_parsed(text, list[_Test], table), table.source, given)
        if "name" in entries[0] and any("real_time" in entry for entry in entries):
            return _google(from_records(entries, table.source), given)
    return None


def _as_googles(table: Table) -> Table | None:
    """The table with Google Benchmark's spelling of its headers, if it has them, even after some tidying."""
    spelled = {column: fold(column.name).replace(" ", "_") for column in table.columns}
    header = {name: column for column, name in spelled.items()}
    if "name" not in header or BOUGHT in header or header.keys().isdisjoint(_TIMES):
        return None
    if "iterations" not in header and not any(cell_text(cell).endswith("_stddev") for cell in header["name"].cells):
        return None
    own = (*_TIMES, "name", "iterations", "time_unit", "error_occurred", "error_message")
    columns = (replace(column, name=name) if name in own else column for column, name in spelled.items())
    return replace(table, columns=tuple(columns))


def _parsed(text: str, kind: type[_T], table: Table) -> _T:
    try:
        return msgspec.convert(json.loads(text), kind, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(
            f"{table.source}: this is not what hyperfine, pytest-benchmark or Google Benchmark writes ({error}). "
            "Export it again, or give a table with a row for each run."
        ) from None


def _own(table: Table) -> Export:
    """Runs count as ``trials run`` counted them, so that failing early does not pay here either."""
    command, instance, status, seconds, charged = named(table, ["command", "instance", "status", "seconds", "charged"])
    rows = zip(read_texts(status), read_texts(seconds), charged.values(), strict=True)
    outcomes = Column.of("outcome", (f">{time}" if end == "cut" else charge for end, time, charge in rows))
    return Export(replace(table, columns=(command, instance, outcomes)), "command", None)


def _hyperfine(results: Sequence[_Command], source: str, given: Columns) -> Export:
    times = Counter(result.command for result in results)
    names = unique_names(
        f"{each.command} ({', '.join(f'{key} = {value}' for key, value in each.parameters.items())})"
        if times[each.command] > 1 and each.parameters
        else each.command
        for each in results
    )
    codes = [set(result.exit_codes) for result in results]
    # Some programs never exit with 0: SAT solvers answer with 10 or 20.
    if all(own == codes[0] for own in codes) and codes[0] and codes[0].isdisjoint({0, None}):
        note(f"{source}: every command exited with {listing(map(str, codes[0]))}, which is taken for success.")
        codes = [set() for _ in codes]
    failed = {
        name: f"exit code {listing('none' if code is None else str(code) for code in own - {0})}"
        for name, own in zip(names, codes, strict=True)
        if own - {0}
    }
    facts = [
        {"command": name, **{f"parameter_{key}": value for key, value in result.parameters.items()}}
        for name, result in zip(names, results, strict=True)
    ]
    table = _rows(facts, [result.times for result in results], source)
    _note_parameters(table, given, [name for name in table.header if name.startswith("parameter_")])
    return Export(_without(table, "command", failed, given), "command", "time", "s")


def _pytest(tests: Sequence[_Test], source: str, given: Columns) -> Export:
    times = Counter(test.name for test in tests)
    names = unique_names(test.name if times[test.name] == 1 else test.fullname or test.name for test in tests)
    if not all(test.stats.data for test in tests):
        # Unless it is told to save the data too, --benchmark-save keeps only these.
        summaries = [
            {"name": name, "mean": test.stats.mean, "stddev": test.stats.stddev, "rounds": test.stats.rounds}
            for name, test in zip(names, tests, strict=True)
        ]
        return Export(from_records(summaries, source), "name", None)
    facts = [
        {"name": name, "function": name.partition("[")[0], "group": test.group}
        | {f"param:{key}": value for key, value in (test.params or {}).items()}
        for name, test in zip(names, tests, strict=True)
    ]
    table = _rows(facts, [test.stats.data for test in tests], source)
    params = [name for name in table.header if name.startswith("param:")]
    _note_parameters(table, given, params and ["function", *params])
    return Export(table, "name", "time", "s")


def _rows(facts: Sequence[Mapping[str, Any]], times: Sequence[Sequence[float]], source: str) -> Table:
    """A row for each of the ``times``, with the ``facts`` of its benchmark."""
    owners = np.repeat(np.arange(len(facts)), list(map(len, times)))
    columns = [replace(column, codes=column.codes[owners]) for column in from_records(facts).columns]
    return Table((*columns, Column.of("time", (time for own in times for time in own))), source)


def _google(table: Table, given: Columns) -> Export:
    def texts(name: str) -> list[str]:
        return read_texts(named(table, name)[0]) if name in table.header else [""] * len(table)

    names = [run or name for run, name in zip(texts("run_name"), texts("name"), strict=True)]
    iterations = texts("iterations")
    if "run_type" in table.header:
        # A fit of complexity belongs to no one benchmark, and has no iterations.
        kinds = enumerate(texts("run_type"))
        summed = {row: names[row] * bool(iterations[row]) for row, kind in kinds if kind == "aggregate"}
    else:
        summed = _aggregates(names, iterations)
    runs = np.array([row for row in range(len(table)) if row not in summed], np.intp)
    if lacking := set(summed.values()) - {names[row] for row in runs.tolist()} - {""}:
        raise InputError(
            f"{table.source}: there are only means and the like for {listing(sorted(lacking))}. "
            "Run again with benchmark_report_aggregates_only off, so that each repetition is in the file."
        )
    errors = zip(texts("error_occurred"), texts("skipped"), texts("error_message"), texts("skip_message"), strict=True)
    failed = {
        name: error or skip or "error"
        for name, (occurred, skipped, error, skip) in zip(names, errors, strict=True)
        if error or skip or {fold(occurred), fold(skipped)} & {"true", "vrai"}
    }
    parts = [name.partition("/") for name in names]
    own = {"name": names, "family": [part[0] for part in parts], "args": [part[2] for part in parts]}
    columns = [distinct(name, cells) for name, cells in own.items()]
    table = replace(table, columns=(*columns, *(column for column in table.columns if column.name not in own)))
    table = _without(take(table, runs, compact=True), "name", failed, given)
    _note_parameters(table, given, ["family", "args"] * any(part[2] for part in parts))
    # The first releases wrote nanoseconds, and did not say so.
    table, unit = _in_one_unit(table, texts("time_unit") if "time_unit" in table.header else ["ns"] * len(table))
    timed = all(column.name in _TIMES for column in named(table, given.outcome))
    return Export(table, "name", next(filter(table.header.__contains__, _TIMES)), unit * timed)


def _aggregates(names: Sequence[str], iterations: Sequence[str]) -> dict[int, str]:
    """The rows that sum up a benchmark, which CSV tells only by their names, and which benchmark that is."""
    counts = dict(zip(names, iterations, strict=True))
    repeated = {name[:-5] for name in counts if name.endswith("_mean") and f"{name[:-5]}_stddev" in counts}
    times = Counter(names)
    found = {}
    for row, name in enumerate(names):
        if name.endswith(("_BigO", "_RMS")) and not iterations[row]:
            found[row] = ""
        # A user's own statistic may have any name, but is of as many repetitions as the mean.
        for base in (name[:end] for end, letter in enumerate(name) if letter == "_" and name[:end] in repeated):
            if iterations[row] == counts[f"{base}_mean"] and times[name] == times[f"{base}_mean"]:
                found[row] = base
    return found


def _in_one_unit(table: Table, units: Sequence[str]) -> tuple[Table, str]:
    """Each benchmark may have a unit of its own. The finest serves for all."""
    faults = Faults(table)
    if unknown := [row for row, unit in enumerate(units) if unit not in _NANOSECONDS]:
        faults.add(unknown, "time_unit", f"this is no unit. Write one of: {listing(_NANOSECONDS)}.")
    faults.check()
    finest = min(units, key=_NANOSECONDS.__getitem__, default="ns")
    if len(set(units)) < 2:
        return table, finest
    note(f"{table.source}: the times were in several units, and are now all in {finest}.")
    factors = np.array([_NANOSECONDS[unit] // _NANOSECONDS[finest] for unit in units])
    columns = tuple(
        Column.of(column.name, map(plain_cell, factors * numbers_in(table, [column], faults)[0]))
        if column.name in _TIMES
        else column
        for column in table.columns
    )
    faults.check()
    return replace(table, columns=columns), finest


def _without(table: Table, header: str, failed: Mapping[str, str], given: Columns) -> Table:
    """Failing is often quickest, so an alternative with a run that ``failed`` is not compared at all."""
    if not failed:
        return table
    why = listing(f"{name} ({reason})" for name, reason in failed.items())
    own, names = (read_texts(named(table, name)[0]) for name in (header, given.alternative or header))
    bad = set(map(str.strip, failed))
    tainted = {name for name, benchmark in zip(names, own, strict=True) if benchmark in bad}
    if tainted == set(names):
        raise InputError(f"{table.source}: every alternative has runs that failed: {why}. Mend that, and run again.")
    note(f"{table.source}: left out, as runs failed or were skipped: {why}.")
    return take(table, np.flatnonzero([name not in tainted for name in names]), compact=True)


def _note_parameters(table: Table, given: Columns, columns: Sequence[str]) -> None:
    if columns and not given.alternative:
        note(
            f"{table.source}: each value of a parameter is an alternative of its own. To compare across inputs, "
            f"give {setting('alternative_column')} and {setting('instance_column')} from: {listing(columns)}."
        )
