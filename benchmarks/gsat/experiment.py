"""Repeat the experiment and set its figures beside the paper's: ``python -m benchmarks.gsat.experiment``.

The 1,000 formulas are proved satisfiable by CP-SAT. Their sizes and the five prior runs follow the paper's sequel
(Reches, Gal and Kraus, 2013); the cap on flips and the lack of restarts are our choices. Each replicate shuffles the
formulas. In minimal time (MT) 300 must be worked through; in maximal formulas (MF) as many as possible are solved
within a number of flips, and a search that gives up solves nothing.

For 200,000 flips the paper lists "34, 20 and 32", read here as EURIKA, prior-best and FNE. It calls its saving 47%,
though its flip counts give 37%. It does not give its number of replicates, so its p-values and these are not on one
scale. Its prior-best took a poor heuristic in over a quarter of the cases, which none of the set-ups tried here
reproduces. The tables go to benchmarks/out/gsat.md.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.gsat.figure import figure_1
from benchmarks.gsat.flips import MAX_FLIPS, OUT, flip_counts
from benchmarks.gsat.scenarios import NAMES, ONE_SHOT, ORACLE, SEQUENTIAL, Outcome, draw, play
from tiltpoint.present.charts import save_chart

POLICIES = [*ONE_SHOT, SEQUENTIAL, ORACLE]
MT, MF_LONG, MF_SHORT = "MT: flips a formula", "MF: solved in 500,000 flips", "MF: solved in 200,000 flips"
TIMES = {MT: None, MF_LONG: 500_000, MF_SHORT: 200_000}
RESTART = 1_000

# From section 4 and Table 1 of the paper.
PAPER_SCORES = {
    MT: {"Prior-best": 9_273, "FNE": 6_390, "EURIKA": 5_825},
    MF_LONG: {"Prior-best": 78, "FNE": 72, "EURIKA": 86},
    MF_SHORT: {"Prior-best": 20, "FNE": 32, "EURIKA": 34},
}
PAPER_CHOICES = {
    "Prior-best": (7.5, 22.5, 50.0, 20.0),
    "FNE": (0.7, 25.1, 67.2, 7.0),
    "EURIKA": (0.0, 19.3, 76.0, 4.7),
}
PAPER_TRIALS = {(MT, "EURIKA"): "16.35", (MF_LONG, "EURIKA"): "8.15"}
PAPER_T_TESTS = {
    (MT, "Prior-best"): "< 0.002",
    (MT, "FNE"): "0.054",
    (MF_LONG, "Prior-best"): "0.05",
    (MF_LONG, "FNE"): "< 0.001",
}
PAPER_CHI_SQUARE = {"Prior-best": "< 0.001", "FNE": "0.002"}


def replay(table, policies, replicates, *, time=None, shared_prior=True):
    """For each policy, an ``Outcome`` whose fields are arrays over the same replicates."""
    best = int(table.mean(axis=0).argmin())
    draws = [draw(table, seed, shared_prior=shared_prior) for seed in range(replicates)]
    played = {policy: [play(policy, one, best=best, time=time) for one in draws] for policy in policies}
    return {policy: Outcome(*map(np.array, zip(*rows, strict=True))) for policy, rows in played.items()}


def with_error(values, digits):
    return f"{np.mean(values):,.{digits}f} ± {stats.sem(values):,.{digits}f}"


def beside(ours, paper):
    return ours if paper is None else f"{ours} ({paper:,})"


def p_value(p):
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def markdown(title, headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def heuristics_table(tables):
    rows = []
    for label, table in tables.items():
        rows.append([f"Mean flips, {label}", *(with_error(column, 0) for column in table.T)])
        rows.append([f"Gave up, {label}", *(f"{share:.1%}" for share in (table == MAX_FLIPS).mean(axis=0))])
    return markdown("The heuristics", ["", *NAMES], rows)


def scores_table(results):
    rows = [
        [policy]
        + [
            beside(with_error(outcomes[policy].score, int(scenario != MT)), PAPER_SCORES[scenario].get(policy))
            for scenario, outcomes in results.items()
        ]
        for policy in POLICIES
    ]
    return markdown("Figure 1 (the paper in brackets)", ["Policy", *results], rows)


def choice_counts(outcome):
    return np.bincount(outcome.choice, minlength=len(NAMES))


def choices_table(outcomes):
    rows = []
    for policy in [*ONE_SHOT, SEQUENTIAL]:
        shares = 100 * choice_counts(outcomes[policy]) / len(outcomes[policy].choice)
        paper = PAPER_CHOICES.get(policy, [None] * len(NAMES))
        rows.append([policy, *(beside(f"{a:.1f}", b) for a, b in zip(shares, paper, strict=True))])
    return markdown("Table 1: percent of choices in MT (the paper in brackets)", ["Policy", *NAMES], rows)


def trials_table(results):
    rows = [
        [
            scenario,
            policy,
            with_error(outcomes[policy].extra.sum(axis=1), 1),
            PAPER_TRIALS.get((scenario, policy), ""),
            *(f"{mean:.2f}" for mean in outcomes[policy].extra.mean(axis=0)),
        ]
        for scenario, outcomes in results.items()
        for policy in ("FNE", "EURIKA", "Robust one-shot")
    ]
    return markdown("Extra trials", ["Scenario", "Policy", "Trials", "Paper", *NAMES], rows)


def tests_table(results):
    rows = []
    for scenario, outcomes in results.items():
        for rival in PAPER_CHI_SQUARE:
            ours, theirs = outcomes["EURIKA"].score, outcomes[rival].score
            p = stats.ttest_rel(ours, theirs).pvalue
            difference = with_error(ours - theirs, int(scenario != MT))
            paper = PAPER_T_TESTS.get((scenario, rival), "")
            rows.append([scenario, rival, "paired t", difference, p_value(p), paper])
    for rival, paper in PAPER_CHI_SQUARE.items():
        counts = np.array([choice_counts(results[MT][policy]) for policy in ("EURIKA", rival)])
        test = stats.chi2_contingency(counts[:, counts.any(axis=0)])
        statistic = f"χ² = {test.statistic:.1f}, {test.dof} d.f."
        rows.append(["MT: choices", rival, "chi-square", statistic, p_value(test.pvalue), paper])
    headers = ["Measure", "EURIKA against", "Test", "Difference", "p", "Paper's p"]
    return markdown("Tests", headers, rows)


def variants_table(variants):
    policies = ["FNE", "EURIKA", ORACLE]
    rows = []
    for label, outcomes in variants.items():
        base = outcomes["Prior-best"].score
        savings = [with_error(100 * (base - outcomes[policy].score) / base.mean(), 1) for policy in policies]
        rows.append([label, with_error(base, 0), *savings])
    paper = PAPER_SCORES[MT]
    savings = [f"{100 * (1 - paper[policy] / paper['Prior-best']):.1f}" for policy in policies[:2]]
    rows.append(["The paper", f"{paper['Prior-best']:,}", *savings, ""])
    return markdown("Percent saved over prior-best in MT", ["Set-up", "Prior-best's flips", *policies], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=500)
    parser.add_argument("--figure", type=Path, default=OUT / "gsat-figure-1.svg")
    args = parser.parse_args()

    plain, restarting = flip_counts(restart=MAX_FLIPS), flip_counts(restart=RESTART)
    results = {name: replay(plain, POLICIES, args.replicates, time=time) for name, time in TIMES.items()}
    papers = ["Prior-best", "FNE", "EURIKA", ORACLE]
    variants = {
        "As above": results[MT],
        "Prior runs on different formulas": replay(plain, papers, args.replicates, shared_prior=False),
        f"Restart every {RESTART:,} flips": replay(restarting, papers, args.replicates),
    }
    sections = [
        heuristics_table({"no restarts": plain, "with restarts": restarting}),
        scores_table(results),
        choices_table(results[MT]),
        trials_table(results),
        tests_table(results),
        variants_table(variants),
    ]
    (OUT / "gsat.md").write_text("\n".join(sections), encoding="utf-8")
    save_chart(figure_1(results, PAPER_SCORES), args.figure)
    print(f"Wrote {OUT / 'gsat.md'} and {args.figure}")


if __name__ == "__main__":
    main()
