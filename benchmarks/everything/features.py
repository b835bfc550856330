"""Each feature, as a user of each interface would ask for it. ``f`` is always a workload's ``Files``."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import tiltpoint
from benchmarks.everything.inputs import Generated, Jobs, Real, Results, one_edit

TERMS = {"uses": 10_000, "cost": 1, "lower_is_better": False}
TERM_WORDS = ["--uses", 10_000, "--cost", 1, "--higher-is-better"]
JSON = ["--format", "json"]
CALLS = 200
BUDGET = 5000


class Feature(NamedTuple):
    name: str
    workloads: Sequence[object]
    library: Callable | None = None
    """Does the work."""
    command: Callable | None = None
    """Gives the words after ``tiltpoint``."""
    web: Callable | None = None
    """Does the work, given also the server."""


def each(*names, **options):
    """Calls these functions of the library on each alternative."""
    return lambda f: [getattr(tiltpoint, name)(f.model, start, **options) for start in f.starts for name in names]


def on_table(*words, to=None):
    """A command on the model and the table, writing a file of the kind ``to``, or else JSON."""
    return lambda f: [*words, f.dxi, f.table, *(["--output", f.fresh(to)] if to else JSON)]


def on_model(*words):
    return lambda f: [*words, f.dxi, *JSON]


def asked(*addresses, **fields):
    """Asks these of the server about each alternative."""
    return lambda f, web: [web.ask(address, alternative=one, **fields) for one in f.edited for address in addresses]


def asked_of_goal(address):
    return lambda f, web: asked(address, goal=f.goal)(f, web)


def upload(web, **paths):
    """The server keeps what it has read from the same bytes, which must not count."""
    web.session.workspaces.cache_clear()
    if "model" in paths:
        web.session.models.cache_clear()
    return web.upload(**{role: (path.name, path.read_bytes()) for role, path in paths.items()})


def reopen_table(f, web):
    """The server would otherwise remember its answer."""
    upload(web, table=f.table)


def summed_up(f, web):
    reopen_table(f, web)
    web.ask("portfolio/summary", scenario={})


def downloaded(f, web, scenario=None, kind="csv"):
    reopen_table(f, web)
    everything = {"text": "", "equal": {}, "sort": None, "descending": False}
    web.ask("portfolio/file", scenario=scenario or {}, narrowing=everything, format=kind)


def programmed(f, web):
    reopen_table(f, web)
    web.ask("programme/chosen", scenario=f.page_measures, asking={}, budget=BUDGET)


def library_trials():
    """Imported late, so that other features' memory does not include it."""
    from tiltpoint import trials

    return trials


ONE, VAGUE = Generated(), Generated(unknown=4)
TABLES = [Real("ipsim_pv", 5000), Real("agrifood_full", 1000)]
OBSERVED = [Real("agrifood_full", 300, observed=True)]
VAGUE_TABLES = [Real("employee2", 1000, unknown=2), Real("agrifood_full", 200, unknown=3)]

FEATURES = [
    Feature(
        "show",
        [ONE],
        lambda f: tiltpoint.describe(tiltpoint.load(f.dxi)),
        lambda f: ["show", f.dxi],
        lambda f, web: upload(web, model=f.dxi),
    ),
    Feature("evaluate", [ONE, VAGUE], each("evaluate"), on_table("evaluate"), asked_of_goal("alternative/values")),
    Feature(
        "evaluate-table",
        [*TABLES, *VAGUE_TABLES],
        lambda f: tiltpoint.evaluate_all(f.model, f.frame, method="prob"),
        on_table("evaluate", "--method", "prob", to="csv"),
    ),
    Feature("reach", [ONE, VAGUE], each("reach"), on_table("reach"), asked("alternative/plans", scenario={}, count=1)),
    Feature(
        "reach-scenario",
        [ONE],
        lambda f: each("reach", scenario=f.scenario)(f),
        lambda f: on_table("reach", "--scenario", f.toml)(f),
        lambda f, web: asked("alternative/plans", scenario=f.scenario.to_mapping(), count=1)(f, web),
    ),
    Feature(
        "reach-table",
        [*TABLES, Real("employee2", 20, unknown=2), Real("agrifood_full", 10, unknown=3)],
        lambda f: tiltpoint.reach_all(f.model, f.frame),
        on_table("reach", to="csv"),
        downloaded,
    ),
    Feature(
        "reach-table-scenario",
        [Real("agrifood_full", 1000)],
        lambda f: tiltpoint.reach_all(f.model, f.frame, scenario=f.scenario),
        lambda f: on_table("reach", "--scenario", f.toml, to="csv")(f),
        lambda f, web: downloaded(f, web, f.scenario.to_mapping()),
    ),
    Feature(
        "reach-table-3-plans",
        [Real("ipsim_pv", 100)],
        lambda f: tiltpoint.reach_all(f.model, f.frame, plans=3),
        on_table("reach", "--plans", 3, to="csv"),
    ),
    Feature(
        "reach-table-catalogue",
        [Real("agrifood_full", 100), Real("ipsim_pv", 50, unknown=2)],
        lambda f: tiltpoint.reach_all(f.model, f.frame, scenario=f.measures),
        lambda f: on_table("reach", "--scenario", f.catalogue, to="csv")(f),
        lambda f, web: downloaded(f, web, f.page_measures),
    ),
    Feature(
        "reach-catalogue-3-plans",
        [Real("agrifood_full", 1), Real("agrifood_full", 1, unknown=3)],
        lambda f: each("reach", scenario=f.measures, plans=3)(f),
        lambda f: on_table("reach", "--scenario", f.catalogue, "--plans", 3)(f),
        lambda f, web: asked("alternative/plans", scenario=f.page_measures, count=3)(f, web),
    ),
    Feature(
        "programme",
        [Real("agrifood_full", 200), Real("ipsim_pv", 200, unknown=2)],
        lambda f: tiltpoint.programme(f.model, f.frame, budget=BUDGET, scenario=f.measures),
        lambda f: on_table("programme", "--scenario", f.catalogue, "--budget", BUDGET, to="xlsx")(f),
        programmed,
    ),
    Feature("rank", TABLES, lambda f: tiltpoint.rank(f.model, f.frame), on_table("rank", to="csv")),
    Feature(
        "diff",
        TABLES,
        lambda f: tiltpoint.diff(f.model, f.other, f.frame),
        lambda f: ["diff", f.dxi, f.other_dxi, f.table, *JSON],
    ),
    Feature(
        "validate",
        OBSERVED,
        lambda f: tiltpoint.validate(f.model, f.frame, observed="seen"),
        on_table("validate", "--observed", "seen"),
        lambda f, web: web.ask("fitting/agreement", observed="seen", goal=None, group=None),
    ),
    Feature(
        "calibrate",
        OBSERVED,
        lambda f: tiltpoint.calibrate(f.model, f.frame, observed="seen"),
        on_table("calibrate", "--observed", "seen", to="dxi"),
        lambda f, web: web.ask("fitting/proposals", observed="seen", goal=None, group=None, freeze=[], scratch=False),
    ),
    Feature(
        "edit",
        [ONE],
        lambda f: f.model.edited(one_edit(f.model, random.Random(0))),
        web=lambda f, web: web.ask("editor/edit", edits=[one_edit(f.model, random.Random(0))]),
    ),
    Feature(
        "check",
        [ONE],
        lambda f: tiltpoint.check(tiltpoint.load(f.dxi)),
        lambda f: ["show", f.dxi, "--check"],
        lambda f, web: (upload(web, model=f.dxi), web.ask("editor/checks")),
    ),
    Feature("reach-table-json", [Real("ipsim_pv", 1000)], command=on_table("reach")),
    Feature(
        "reach-table-excel",
        [Real("ipsim_pv", 1000)],
        command=on_table("reach", to="xlsx"),
        web=lambda f, web: downloaded(f, web, kind="xlsx"),
    ),
    Feature(
        "options",
        [ONE, Real("agrifood_full", 1)],
        each("levels", "trade_off", "shared_changes"),
        on_table("options"),
        lambda f, web: (
            asked("alternative/levels", scenario={})(f, web),
            asked("insights/choices", scenario={}, budget=None)(f, web),
        ),
    ),
    Feature(
        "why",
        # Proving a set smallest can take seconds a row on agrifood_full, which would dominate the run.
        [ONE, Real("employee2", 1)],
        lambda f: (each("settled_by")(f), each("why_not", scenario=f.scenario, to="best")(f)),
        lambda f: on_table("why", "--scenario", f.toml, "--to", "best")(f),
        lambda f, web: (
            asked_of_goal("insights/settled")(f, web),
            asked("alternative/obstacles", scenario=f.scenario.to_mapping() | {"to": "best"})(f, web),
        ),
    ),
    Feature(
        "margin",
        [ONE],
        each("margin"),
        on_table("margin"),
        asked("alternative/plans", scenario={}, count=1, margin=True),
    ),
    Feature(
        "measure",
        [VAGUE, Real("agrifood_full", 1, unknown=3)],
        each("measure"),
        on_table("measure"),
        asked("insights/measure", scenario={}),
    ),
    Feature(
        "portfolio",
        [*TABLES, Real("agrifood_full", 10, unknown=3)],
        lambda f: tiltpoint.portfolio(f.model, f.frame),
        on_table("portfolio"),
        summed_up,
    ),
    Feature(
        "plus-minus", [ONE], each("plus_minus"), on_table("analyse", "plus-minus"), asked_of_goal("insights/plus-minus")
    ),
    Feature(
        "explain",
        [ONE],
        each("selective_explanation"),
        on_table("analyse", "explain"),
        asked_of_goal("insights/points"),
    ),
    Feature(
        "compare",
        [Generated(rows=2)],
        lambda f: tiltpoint.compare(f.model, *f.starts),
        on_table("analyse", "compare"),
        lambda f, web: web.ask("insights/compare", base=f.edited[0], alternative=f.edited[1], goal=f.goal),
    ),
    Feature(
        "weights",
        [ONE],
        lambda f: tiltpoint.weights(f.model),
        on_model("analyse", "weights"),
        lambda f, web: web.ask("model/overview", goal=f.goal),
    ),
    Feature("distribution", [ONE], lambda f: tiltpoint.distribution(f.model), on_model("analyse", "distribution")),
    Feature("sensitivity", [ONE], lambda f: tiltpoint.sensitivity(f.model), on_model("analyse", "sensitivity")),
    Feature("worst-best", [ONE], lambda f: tiltpoint.worst_best(f.model), on_model("analyse", "worst-best")),
    Feature(
        "template",
        [Real("agrifood_full", 20)],
        command=on_table("template", to="xlsx"),
        web=lambda f, web: web.ask("scenario/file", scenario={}, format="xlsx"),
    ),
    Feature(
        "report",
        [ONE],
        lambda f: tiltpoint.report(f.model, f.starts[0], output=f.fresh("html")),
        on_table("reach", to="html"),
        asked("alternative/report", scenario={}, language="en"),
    ),
    Feature(
        "report-portfolio",
        [Real("ipsim_pv", 200)],
        lambda f: tiltpoint.report(f.model, f.frame, output=f.fresh("html"), pages=0),
        on_table("portfolio", to="html"),
        lambda f, web: web.ask("portfolio/report", scenario={}, language="en"),
    ),
    Feature(
        "search",
        [Generated(size=12)],
        lambda f: tiltpoint.search(f.model, start=f.starts[0], to="best", budget=CALLS),
        on_table("search", "--to", "best", "--budget", CALLS),
    ),
    Feature(
        "trials-plan",
        [Results(20)],
        lambda f: library_trials().plan(f.observations, **TERMS),
        lambda f: ["trials", "plan", f.table, *TERM_WORDS, *JSON],
        lambda f, web: web.ask("trials/plan", terms=TERMS, handed=[]),
    ),
    Feature(
        "trials-next",
        [Results(20)],
        lambda f: library_trials().Campaign(f.observations, **TERMS).ask(),
        lambda f: ["trials", "next", f.table, *TERM_WORDS, *JSON],
        lambda f, web: web.ask("trials/hand-out", terms=TERMS, handed=[], count=1),
    ),
    Feature(
        "trials-run",
        [Jobs(30)],
        lambda f: library_trials().run(
            ["true {instance}", "true again {instance}"], f.table.read_text().split(), log=f.fresh("jsonl")
        ),
        lambda f: [
            *("trials", "run", "-c", "true {instance}", "-c", "true again {instance}"),
            *("--instances-from", f.table, "--log", f.fresh("jsonl")),
        ],
    ),
]
BY_NAME = {feature.name: feature for feature in FEATURES}
