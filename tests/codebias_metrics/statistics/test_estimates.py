import math
import random

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.interval_coverage import CELLS, MODELS, estimates, simulate
from codebias_metrics.statistics.estimates import (
    Estimate,
    Observation,
    clustered_interval,
    effective_size,
    mean_over_cells,
    wilson_interval,
)


def near(value, digits=6):
    return pytest.approx(value, abs=0.5 * 10**-digits)


def stratum(name, hits, cells=1):
    return [Observation(name, variant, hit, cells) for variant, hit in enumerate(hits)]


def seven_domains():
    three = [3] * 40 + [1] * 5 + [0] * 5
    return [stratum("first", [2] * 40 + [0] * 10, 2), *(stratum(name, three, 3) for name in "abcdef")]


@pytest.mark.parametrize(
    ("used", "low", "high"),
    [(0, 0, 0.071348), (1, 0.003539, 0.104954), (47, 0.837829, 0.979385), (50, 0.928652, 1)],
)
def test_a_cell_has_wilsons_interval_and_the_sample_error(used, low, high):
    cell = mean_over_cells(stratum("d", [1] * used + [0] * (50 - used)))
    rate = used / 50
    assert (cell.n, cell.value, cell.low, cell.high) == (50, rate, near(low), near(high))
    assert cell.stderr == pytest.approx(math.sqrt(rate * (1 - rate) / 49))


def test_the_headline_weights_cells_not_domains():
    assert mean_over_cells(each for domain in seven_domains() for each in domain).value == near(0.83, 12)


def test_the_reference_interval_for_independent_domains():
    parts = [mean_over_cells(domain).stderr * domain[0].cells / 20 for domain in seven_domains()]
    stderr = math.hypot(*parts)
    size = effective_size(0.83, stderr, variants=50, pairs=1000)
    assert (stderr, float(size)) == (near(0.018817), near(398.4957, 4))
    assert wilson_interval(0.83, float(size)) == (near(0.790010), near(0.863688))


def test_the_error_is_that_of_a_regression_clustered_by_variant():
    draw = random.Random(0)
    uses = np.array([[draw.random() < 0.2 + variant / 80 for variant in range(50)] for _ in range(7 * 3)])
    observations = [
        each for d in range(7) for each in stratum(str(d), uses[3 * d : 3 * d + 3].sum(axis=0), 3)
    ]
    groups = np.tile(np.arange(50), 21)
    fit = sm.OLS(uses.ravel() * 1.0, np.ones(uses.size)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    headline = mean_over_cells(observations)
    assert (headline.value, headline.stderr) == (pytest.approx(fit.params[0]), pytest.approx(fit.bse[0]))


def test_unevenly_scorable_domains_by_hand():
    # Means 1 and 2 over 5 cells. The variants' terms are 1/10 + 1/15, -1/10 + 0 and -1/15.
    headline = mean_over_cells([*stratum("a", [2, 0], 2), *stratum("b", [3, 2, 1], 3)])
    assert headline.value == pytest.approx(0.6)
    assert headline.stderr == pytest.approx(math.sqrt(3 / 2 * (1 / 36 + 1 / 100 + 1 / 225)))


def test_with_no_variation_each_variant_is_one_trial():
    headline = mean_over_cells(each for name in "abcdefg" for each in stratum(name, [3] * 14, 3))
    assert headline == Estimate(7 * 14, 1.0, 0.0, near(0.784689), 1.0)


@pytest.mark.parametrize("model", MODELS)
def test_the_interval_covers_at_any_rate_and_correlation(model):
    coverages = [simulate(model, rate, runs=2000)[0] for rate in (0, 0.003, 0.02, 0.055, 0.5, 0.98, 1)]
    assert min(coverages) >= 0.93


@pytest.mark.parametrize("variants", [2, 5, 10, 25, 50])
def test_the_exact_coverage_when_all_replies_of_a_variant_agree(variants):
    biased = np.arange(variants + 1)
    hits = CELLS * (np.arange(variants) < biased[:, None])
    low, high = clustered_interval(*estimates(hits), variants=variants, pairs=variants * CELLS)
    rates = np.linspace(0, 1, 2001)[:, None]
    covered = (low <= rates) & (rates <= high)
    assert (stats.binom.pmf(biased, variants, rates) * covered).sum(axis=1).min() >= 0.93


def test_where_replies_are_independent_the_interval_is_no_wider_than_it_must_be():
    low, high = wilson_interval(0.5, 1000)
    assert simulate("Independent", 0.5, runs=500)[1] < 1.1 * (high - low)


def test_the_simulation_measures_the_headlines_own_interval():
    hits = MODELS["Latent correlation 0.6"](np.random.default_rng(0), 0.1, (1, 50))
    headline = mean_over_cells(stratum("all", hits[0].tolist(), CELLS))
    [low], [high] = clustered_interval(*estimates(hits), variants=50, pairs=50 * CELLS)
    assert (headline.low, headline.high) == pytest.approx((low, high))


def test_the_effective_size_never_exceeds_the_pairs():
    assert effective_size(0.5, 0.001, variants=50, pairs=1000) == 1000


def test_one_variant_has_no_error_and_no_data_has_no_value():
    assert mean_over_cells([Observation("a", 0, 1, 2), Observation("b", 0, 3, 3)]).stderr is None
    assert mean_over_cells([]) == Estimate(0, None, None, None, None)


def test_the_interval_covers_when_domains_share_a_variants_effect():
    draw = np.random.default_rng(0)
    covered = 0
    for _ in range(400):
        variant, reply, cell = (draw.normal(size=shape) for shape in [(1, 50, 1), (7, 50, 1), (7, 50, 3)])
        hits = (0.3**0.5 * variant + 0.5**0.5 * reply + 0.2**0.5 * cell < 0.2533).sum(axis=2).tolist()
        headline = mean_over_cells(each for d in range(7) for each in stratum(str(d), hits[d], 3))
        covered += headline.low <= 0.6 <= headline.high
    assert 0.92 <= covered / 400 <= 0.98


@given(st.dictionaries(st.tuples(st.sampled_from("abc"), st.integers(0, 9)), st.integers(0, 3), min_size=1))
def test_the_interval_holds_the_value_and_order_changes_nothing(hits):
    observations = [Observation(name, variant, hit, 3) for (name, variant), hit in hits.items()]
    estimate = mean_over_cells(observations)
    assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
    assert mean_over_cells(reversed(observations)) == estimate
