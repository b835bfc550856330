"""Makes the Python reference from the public names, and links such a name to it wherever it is mentioned."""

import inspect
import json
import re
from dataclasses import is_dataclass
from typing import get_args

from mkdocs.structure.files import File

import tiltpoint
from tiltpoint import trials
from tiltpoint.model.edits.draft import EDITS
from tiltpoint.problem.scenario import KEYS

PAGES = {
    "Models": ("model", "analyses.saving"),
    "Editing a model": ("model.edits", "analyses.difference", "analyses.shifts"),
    "Evaluation and analyses": ("analyses", "plans.extremes"),
    "Plans": ("plans", "problem.moves"),
    "Scenarios": ("problem", "plans.keywords"),
    "Programmes": ("plans.programme",),
    "Reports and charts": ("present", "plans.report", "plans.wording", "analyses.charts"),
    "Checking and fitting": ("fitting",),
    "Black boxes": ("blackbox",),
    "Trials": ("trials",),
    "Errors and examples": ("base",),
}
"""A name goes on the page that lists the longest beginning of its module's name."""

INTERNAL = {
    "Advice": "standing",
    "Answers": "question alternatives kinds kind changes ends lifts unknown doubtful of_one counted effects",
    "Attribute": "link origin",
    "Continuous": "label intervals",
    "Keywords": " ".join(KEYS),
    "Model": "file position order memo matches cone faults require_complete edited " + " ".join(EDITS),
    "Programme": "candidates terms choice free offer tabulate chosen among",
    "Reason": "fields answered worded",
    "Scale": "thresholds label names",
    "Scenario": "source priced key at",
    "SearchKeywords": " ".join(KEYS),
    "Terms": "refuse_free_trials",
}
"""Members that other folders use, but that are no part of the public interface."""

PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name) for package in (tiltpoint, trials) for name in package.__all__
}


def path(thing):
    return f"{thing.__module__}.{thing.__qualname__}"


def members(kind):
    """The names of a class's own public fields, properties and methods."""
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("tiltpoint.")]
    names = dict.fromkeys(name for base in ours for name in [*inspect.get_annotations(base), *vars(base)])
    return [name for name in names if name[0] != "_" and name not in INTERNAL.get(kind.__name__, "").split()]


def classes_in(annotation):
    """Our own classes in a type such as ``tuple[Level, ...] | None``."""
    if arguments := get_args(annotation):
        return [kind for argument in arguments for kind in classes_in(argument)]
    ours = inspect.isclass(annotation) and annotation.__module__.startswith("tiltpoint.")
    return [annotation] if ours and annotation.__name__ != "Node" else []


def gives(thing):
    """The classes that a function returns, or that the fields and properties of a result hold."""
    if not inspect.isclass(thing):
        return classes_in(inspect.get_annotations(thing).get("return"))
    found = []
    for name in members(thing) if thing.__module__.split(".")[1] != "model" else ():
        member = vars(thing).get(name)
        getter = getattr(member, "fget", None) or getattr(member, "func", member)
        found += gives(getter) if inspect.isfunction(getter) else classes_in(inspect.get_annotations(thing).get(name))
    return found


def keywords(thing):
    """The class that lists what a function's ``**options`` may be."""
    parameters = inspect.signature(thing).parameters.values() if inspect.isfunction(thing) else ()
    listed = [kind for each in parameters if each.kind is each.VAR_KEYWORD for kind in classes_in(each.annotation)]
    return [kind if kind.__name__ != "ScenarioKeys" else tiltpoint.Scenario for kind in listed]


def entries():
    """Each thing to document, with its heading: the public names, the edits, and every result that they lead to."""
    found = {thing: name for name, thing in PUBLIC.items()}
    found |= {edit: f"Model.{name}" for name, edit in {**EDITS, "edited": tiltpoint.Model.edited}.items()}
    waiting = list(found)
    for thing in waiting:
        for kind in [*gives(thing), *keywords(thing)]:
            if kind not in found:
                found[kind] = kind.__name__
                waiting.append(kind)
    return found


ENTRIES = entries()
RESULTS = {kind for thing in ENTRIES if not inspect.isclass(thing) or is_dataclass(thing) for kind in gives(thing)}


def title_of(thing):
    module = thing.__module__.removeprefix("tiltpoint.") + "."
    fitting = [
        (len(start), title) for title, starts in PAGES.items() for start in starts if module.startswith(f"{start}.")
    ]
    return max(fitting, default=(0, "Errors and examples"))[1]


def address(title):
    return f"python/{title.lower().replace(' ', '-')}.md"


def entry(thing, heading):
    options = {"heading": heading, "toc_label": heading.removeprefix("tiltpoint.")}
    if inspect.isclass(thing):
        methods = [name for name in members(thing) if inspect.isroutine(getattr(thing, name, None))]
        methods = [name for name in methods if not hasattr(getattr(thing, name), "attrname")]  # a cached property
        built = thing not in RESULTS or ("__init__" in vars(thing) and not is_dataclass(thing))
        options |= {"members": methods, "merge_init_into_class": built}
    links = {"For the result, see": gives(thing), "For further keywords, see": keywords(thing)}
    links = {} if inspect.isclass(thing) else {words: kinds for words, kinds in links.items() if kinds}
    after = " ".join(f"{words} [`{kinds[0].__name__}`][{path(kinds[0])}]." for words, kinds in links.items())
    return f"::: {path(thing)}\n    options: {json.dumps(options)}\n\n{after}"


def page(title):
    """Public functions, then public classes, then the results that need no import."""
    things = [thing for thing in ENTRIES if title_of(thing) == title]
    things.sort(key=lambda thing: (inspect.isclass(thing), thing not in PUBLIC.values()))
    return "\n\n".join([f"# {title}", *(entry(thing, ENTRIES[thing]) for thing in things)])


def on_config(config):
    section = next(entry["Python"] for entry in config.nav if isinstance(entry, dict) and "Python" in entry)
    section += map(address, PAGES)
    fields = {path(kind): members(kind) for kind in ENTRIES if inspect.isclass(kind)}
    options = config.plugins["mkdocstrings"].config.handlers["python"]["options"]
    options["extensions"] = [{"docs/hooks/as_users_see_it.py": {"fields": fields}}]


def on_files(files, config):
    for title in PAGES:
        files.append(File.generated(config, address(title), content=page(title)))


def on_page_markdown(markdown, page, **_):
    names = {heading: path(thing) for thing, heading in ENTRIES.items() if "." in heading}
    names |= {name.removeprefix("tiltpoint."): to for name, to in names.items() if name.startswith("tiltpoint.trials.")}
    if page.file.src_uri == "python.md":
        markdown += "\n\n## Every name\n\n| Page | Names |\n| --- | --- |\n"
        for title in PAGES:
            listed = [
                (name, path(thing)) for thing, name in ENTRIES.items() if "." in name and title_of(thing) == title
            ]
            links = ", ".join(f"[`{name.removeprefix('tiltpoint.')}`][{to}]" for name, to in listed)
            markdown += f"| [{title}]({address(title)}) | {links} |\n"

    def link(code):
        return f"[{code[0]}][{names[code[1]]}]" if code[1] in names else code[0]

    return re.sub(r"(?<![\[`])`([\w.]+)`(?!\])", link, markdown)
