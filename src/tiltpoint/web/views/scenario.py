"""The scenario as the files that the commands read."""

from tiltpoint.problem.scenario_files import parse_scenario, scenario_toml
from tiltpoint.web.contents import File
from tiltpoint.web.scenarios import Keys, for_page, from_page
from tiltpoint.web.session import Call


def text(call: Call, *, scenario: Keys) -> str:
    return scenario_toml(from_page(scenario))


def read(call: Call, *, text: str) -> Keys:
    return for_page(call.workspace.model, parse_scenario(text.encode(), "scenario"))


def checked(call: Call, *, scenario: Keys) -> Keys:
    return for_page(call.workspace.model, from_page(scenario))


def file(call: Call, *, scenario: Keys, format: str) -> File:
    """TOML, or the template workbook with the scenario and the alternatives filled in."""
    if format == "toml":
        return File("scenario.toml", text(call, scenario=scenario).encode())
    from tiltpoint.problem.template import template_bytes

    workspace = call.workspace
    table = workspace.editable()
    return File(
        f"{workspace.model.name}.xlsx",
        template_bytes(workspace.model, table, from_page(scenario), workspace.translation),
    )
