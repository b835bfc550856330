"""The paper's Figure 1, with its figures beside ours."""

from scipy import stats

from tiltpoint.present.charts import chart


def figure_1(results, paper):
    """A panel for each scenario. Whiskers are one standard error."""
    rows = []
    for scenario, outcomes in results.items():
        for policy, outcome in outcomes.items():
            place = {"scenario": scenario, "policy": policy}
            score, error = float(outcome.score.mean()), float(stats.sem(outcome.score))
            rows.append({**place, "source": "Here", "score": score, "low": score - error, "high": score + error})
            if policy in paper[scenario]:
                rows.append({**place, "source": "The paper", "score": paper[scenario][policy]})
    shared = {"y": {"field": "policy", "sort": None, "title": None}, "yOffset": {"field": "source"}}
    bars = {"x": {"field": "score", "type": "quantitative", "title": None}, "color": {"field": "source", "title": None}}
    whiskers = {"x": {"field": "low", "type": "quantitative"}, "x2": {"field": "high"}}
    return chart(
        "Choosing a 3-SAT heuristic: fewer flips and more formulas are better",
        rows,
        facet={"column": {"field": "scenario", "sort": list(results), "title": None, "header": {"labelFontSize": 12}}},
        spec={
            "width": 200,
            "height": 220,
            "encoding": shared,
            "layer": [{"mark": "bar", "encoding": bars}, {"mark": "rule", "encoding": whiskers}],
        },
        resolve={"scale": {"x": "independent"}},
    )
