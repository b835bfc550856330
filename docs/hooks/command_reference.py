"""Makes a page for each command from its own help, and links a command's name to it wherever it is mentioned."""

import argparse
import html
import re

from mkdocs.structure.files import File
from mkdocs.utils import get_relative_url

from tiltpoint.cli import build_parser


def commands(parser):
    """Each command that has no further commands under it."""
    below = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    if not below:
        yield parser
    for action in below:
        for command in action.choices.values():
            yield from commands(command)


COMMANDS = {command.prog: command for command in commands(build_parser())}


def address(name):
    return f"commands/{'-'.join(name.split()[1:])}.md"


def prose(text):
    """Help is plain text, in which only the options are marked up."""
    escaped = re.sub(r"([*_|\[\\`])", r"\\\1", html.escape(text, quote=False))
    return re.sub(r"(?<![\w-])--[a-z][a-z-]*", r"`\g<0>`", escaped)


def spelling(action):
    """An argument as one types it."""
    value = action.metavar or (" | ".join(action.choices) if action.choices else action.dest.upper())
    value = " ".join(value) if isinstance(value, tuple) else value
    value += " ..." if action.nargs in ("+", "*") else ""
    return " ".join(filter(None, [" or ".join(action.option_strings), action.nargs != 0 and value]))


def page(command):
    positional = [each for each in command._actions if not each.option_strings]
    words = [f"[{spelling(each)}]" if each.nargs in ("?", "*") else spelling(each) for each in positional]
    words += [
        f"{each.option_strings[0]} {each.metavar}"
        for each in command._actions
        if each.required and each not in positional
    ]
    for group in command._mutually_exclusive_groups:
        words += [f"({' | '.join(map(spelling, group._group_actions))})"] * group.required
    usage = " ".join([command.prog, *words, "[options]"])
    parts = [f"# {command.prog}", prose(command.description), f"```text\n{usage}\n```", prose(command.epilog or "")]
    for group in command._action_groups:
        shown = [each for each in group._group_actions if each.help != argparse.SUPPRESS and each.dest != "help"]
        if shown:
            rows = [f"| {cell(each)} | {prose((each.help or '') % vars(each))} |" for each in shown]
            title = group.title.removeprefix("positional ")
            parts += [f"## {title[0].upper()}{title[1:]}", prose(group.description or "")]
            parts.append("\n".join(["| Write | Meaning |", "| --- | --- |", *rows]))
    return "\n\n".join(parts)


def cell(action):
    """In a table, a bar must not stand inside backticks."""
    return f"<code>{prose(spelling(action)).replace('`', '')}</code>"


def on_config(config):
    section = next(entry["Commands"] for entry in config.nav if isinstance(entry, dict) and "Commands" in entry)
    section += [{name.removeprefix("tiltpoint "): address(name)} for name in COMMANDS]


def on_files(files, config):
    for name, command in COMMANDS.items():
        files.append(File.generated(config, address(name), content=page(command)))


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "commands.md":
        rows = [f"| `{name}` | {prose(command.description)} |" for name, command in COMMANDS.items()]
        markdown += "\n".join(["\n\n## Every command\n", "| Command | Job |", "| --- | --- |", *rows])

    def link(code):
        known = code[1] in COMMANDS
        return f"[{code[0]}]({get_relative_url(address(code[1]), page.file.src_uri)})" if known else code[0]

    return re.sub(r"(?<![\[`])`(tiltpoint [a-z -]+)`(?!\])", link, markdown)
