"""The fast benefits against quadrature, simulation and the paper's formula taken literally."""

import importlib.util

import numpy as np
import pytest
from scipy.special import ndtr

from tiltpoint import trials
from tiltpoint.trials.beliefs.estimates import chances
from tiltpoint.trials.planning import eurika


def stated(mean, sd, sigma):
    return {str(at): trials.Belief(*values) for at, values in enumerate(zip(mean, sd, sigma, strict=True))}


def random_case(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 8)
    counts = rng.integers(1, 40, size) * (rng.random(size) < 0.7)
    return rng.normal(size=size), rng.lognormal(0, 1.5, size), rng.lognormal(1, 1.5, size), counts


def named(counts):
    return {str(at): int(count) for at, count in enumerate(counts)}


@pytest.fixture(scope="module")
def reference(shared):
    spec = importlib.util.spec_from_file_location("reference", shared / "trials" / "reference.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("terms", [{"cost": 0.5}, {"cost": 0.5, "discount": 0.99}, {"trials_count": True}])
def test_the_gain_equals_adaptive_quadrature(reference, terms):
    for seed in range(25):
        mean, sd, sigma, counts = random_case(seed)
        plan = trials.plan(stated(mean, sd, sigma), uses=1000, lower_is_better=False, trials=named(counts), **terms)
        expected = reference.net_gain(mean, sd**2, sigma, counts, uses=1000, **terms)
        assert plan.gain == pytest.approx(expected, rel=2e-4, abs=0.02)


def test_the_gain_is_what_simulated_trials_bring():
    rng = np.random.default_rng(0)
    mean, sd, sigma, counts = np.array([0, 0.3, 0.5]), np.array([1, 0.5, 2]), np.array([3, 1, 6]), np.array([4, 9, 2])
    truth = rng.normal(mean, sd, (400_000, 3))
    weight = sd**2 / (sd**2 + sigma**2 / counts)
    chosen = (mean + weight * (rng.normal(truth, sigma / np.sqrt(counts)) - mean)).argmin(axis=1)
    saved = (truth[:, 0] - truth[np.arange(len(truth)), chosen]).mean()

    plan = trials.plan(stated(mean, sd, sigma), uses=10, value=3, cost=0.1, lower_is_better=True, trials=named(counts))
    assert plan.gain + plan.cost == pytest.approx(30 * saved, rel=0.02)


@pytest.mark.parametrize("counts", [(6, 4, 3, 2), (0, 9, 0, 5), (7, 0, 0, 0), (0, 0, 12, 0)])
def test_eurika_is_the_papers_product_of_fchange(counts):
    """Equations 1 and 3, by sampling all the means, with the paper's rule of pooled sample means."""
    rng = np.random.default_rng(1)
    average, sigma, m, n = np.array([5.0, 4.6, 4.4, 3.0]), np.array([2.0, 3.0, 2.5, 4.0]), np.array(counts), 5
    variance = 1 / (1 / 2**2 + n / sigma**2)
    truth = rng.normal(variance * (4 / 2**2 + n * average / sigma**2), np.sqrt(variance), (400_000, 4))
    share = m / (n + m)
    centre, error = (1 - share) * average + share * truth, share**2 * sigma**2 / np.maximum(m, 1)
    benefit = 0
    for i in (1, 2, 3):
        fchange = [
            ndtr((centre[:, i] - centre[:, j]) / np.sqrt(error[i] + error[j] + 1e-30)) for j in {0, 1, 2, 3} - {i}
        ]
        benefit += ((truth[:, i] - truth[:, 0]) * np.prod(fchange, axis=0)).mean()

    plan = trials.plan(
        {str(at): [value] * n for at, value in enumerate(average)},
        beliefs=stated([4] * 4, [2] * 4, sigma),
        uses=1,
        cost=1,
        lower_is_better=False,
        method="eurika",
        trials=named(counts),
    )
    assert plan.gain + plan.cost == pytest.approx(benefit, rel=0.02)


@pytest.mark.parametrize(("size", "share"), [(2, 1.0), (4, 0.93), (10, 0.50)])
def test_the_papers_product_understates_the_benefit_of_like_alternatives(size, share):
    beliefs = stated([0] * size, [1] * size, [5] * size)
    terms = {"uses": 1, "cost": 1, "lower_is_better": False, "trials": named([25] * size)}
    paper, exact = (trials.plan(beliefs, method=method, **terms) for method in ("eurika", "robust"))
    assert (paper.gain + paper.cost) / (exact.gain + exact.cost) == pytest.approx(share, abs=0.1 * (size > 2) + 1e-5)


@pytest.mark.parametrize("sampled", [1.0, 0.5])
def test_the_linear_time_fit_equals_the_direct_product(monkeypatch, sampled):
    rng = np.random.default_rng(2)
    beliefs = stated(rng.normal(size=300), rng.uniform(0.5, 1, 300), rng.uniform(1.5, 3, 300))
    counts = named(rng.integers(1, 30, 300) * (rng.random(300) < sampled))

    def benefit():
        plan = trials.plan(beliefs, uses=1, cost=1, lower_is_better=False, method="eurika", trials=counts)
        return plan.gain + plan.cost

    fitted = benefit()
    monkeypatch.setattr(eurika, "_DIRECT_UP_TO", 1000)
    assert fitted == pytest.approx(benefit(), rel=1e-3)


def test_maximal_formulas_is_the_papers_utility_when_times_are_well_known():
    rng = np.random.default_rng(3)
    mean, sd, sigma, m, time = np.array([100.0, 101.0]), 2, 5, np.array([10, 12]), 50_000
    truth = rng.normal(mean, sd, (400_000, 2))
    after = mean + sd**2 / (sd**2 + sigma**2 / m) * (rng.normal(truth, sigma / np.sqrt(m)) - mean)
    change = (after[:, 1] < after[:, 0]) * (1 / truth[:, 1] - 1 / truth[:, 0])
    formulas = m[1] * (1 - truth[:, 1] / truth[:, 0]) + change * (time - truth @ m)

    beliefs = stated(mean, [sd] * 2, [sigma] * 2)
    plan = trials.plan(beliefs, time=time, lower_is_better=True, method="eurika", trials=named(m))
    assert plan.gain == pytest.approx(formulas.mean(), rel=0.03)


def test_chances_are_those_of_simulated_means():
    for seed in range(8):
        mean, sd, _, _ = random_case(seed)
        sd[0] *= seed % 2
        best = np.random.default_rng(seed).normal(mean, sd, (200_000, len(mean))).argmax(axis=1)
        assert chances(mean, sd) == pytest.approx(np.bincount(best, minlength=len(mean)) / len(best), abs=0.005)
