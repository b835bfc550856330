"""``tiltpoint trials``. Each of its commands is a module here, whose ``run`` takes the place of this package's."""

import argparse
import importlib

_COMMANDS = {
    "plan": "decide in advance how many trials of each alternative to buy",
    "next": "say which trials to run next, or why to stop",
    "run": "run commands as trials, to choose the fastest or to finish a list of jobs soonest",
}


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="trials_command", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        module = importlib.import_module(f"{__name__}.{name}")
        module.configure(command)
        command.set_defaults(run=module.run)
