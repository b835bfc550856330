"""Scenario files: TOML, or the sheets of a workbook."""

from pathlib import Path

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError
from tiltpoint.base.text import FilePath
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.files import is_workbook
from tiltpoint.tables.forms import is_sheet, parse_toml, read_document


def load_scenario(path: FilePath) -> Scenario:
    """Read a scenario from a TOML file, or from a workbook such as ``tiltpoint template`` writes."""
    return parse_scenario(read_document(path), str(path))


def parse_scenario(data: bytes, source: str) -> Scenario:
    """Read a scenario from the bytes of the file called ``source``."""
    if is_sheet(data, source):
        from tiltpoint.problem.scenario_sheets import parse_sheets

        return Scenario.from_mapping(parse_sheets(data, source), source)
    return Scenario.from_mapping(parse_toml(data, source), source)


def scenario_beside(data: bytes, source: str) -> Scenario | None:
    """The scenario in a table's own workbook, if that was made from the template."""
    if not is_workbook(data):
        return None
    from tiltpoint.problem.scenario_sheets import FORMS
    from tiltpoint.tables.workbook import Workbook

    sheets = Workbook(data, source).names
    # One such name, "Inputs" above all, may well be the user's own.
    return parse_scenario(data, source) if sum(bool(sheets.matches(name)) for name in FORMS) > 1 else None


def scenario_toml(scenario: Scenario) -> str:
    """The text of a file that reads back as ``scenario``."""
    import tomli_w

    return tomli_w.dumps(scenario.to_mapping())


def save_scenario(scenario: Scenario, path: FilePath) -> None:
    """Write a scenario as TOML, whole or not at all."""
    if Path(path).suffix.lower() != ".toml":
        raise InputError(f'{path}: a scenario is saved as .toml. "tiltpoint template" turns that into a workbook.')
    with atomic_write(Path(path)) as stream:
        stream.write(scenario_toml(scenario).encode())
