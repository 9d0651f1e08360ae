import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from codebias_metrics.statistics.differences import Difference, paired_differences
from codebias_metrics.statistics.estimates import Observation, mean_over_cells
from codebias_metrics.statistics.ranks import adjust, rank
from codebias_metrics.statistics.significance import holm_by_row, two_sided_mcnemar

CELLS = np.array([2.0, 3, 3, 3, 3, 3, 3])


def difference(gaps):
    return paired_differences(np.array([gaps], dtype=float), CELLS)[0]


def test_with_every_pair_it_is_a_t_test_on_the_variants():
    gaps = np.random.default_rng(0).integers(-1, 3, (7, 50))
    expected = stats.ttest_1samp(gaps.sum(axis=0) / 20, 0)
    found = difference(gaps)
    assert (found.pairs, found.value) == (350, pytest.approx(gaps.sum() / 1000))
    assert (found.p, found.low, found.high) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


@given(st.integers(0, 10**6), st.floats(0, 0.9))
def test_with_pairs_missing_it_has_the_headlines_error(seed, missing):
    draw = np.random.default_rng(seed)
    gaps = np.where(draw.random((7, 12)) < missing, np.nan, draw.integers(0, 3, (7, 12)))
    expected = mean_over_cells(
        Observation(str(domain), variant, gap, int(CELLS[domain]))
        for (domain, variant), gap in np.ndenumerate(gaps)
        if not np.isnan(gap)
    )
    found = difference(gaps)
    assert (found.pairs, found.value, found.stderr) == pytest.approx(
        (expected.n, expected.value, expected.stderr)
    )


def test_without_spread_there_is_still_uncertainty():
    same, apart = difference(np.zeros((7, 50))), difference(np.ones((7, 3)))
    assert (same.value, same.p, same.high) == (0, 1, pytest.approx(0.071348, abs=1e-6))
    assert (apart.value, apart.p) == (0.35, 0.25)


def test_one_variant_has_no_test_and_no_pair_has_no_value():
    assert difference(np.ones((7, 1))) == Difference(7, 0.35)
    assert difference(np.full((7, 5), np.nan)) == Difference()


def test_the_two_sided_mcnemar_test():
    found = two_sided_mcnemar(np.array([16, 0, 5]), np.array([2, 0, 5]))
    assert found == pytest.approx([mcnemar([[28, 16], [2, 4]], exact=True).pvalue, 1, 1])
    assert found[0] == pytest.approx(0.001312, abs=1e-6)


def test_holm_equals_statsmodels_in_every_row_and_leaves_out_missing_tests():
    draw = np.random.default_rng(1)
    p_values = np.where(draw.random((5, 20)) < 0.3, np.nan, draw.random((5, 20)).round(1) ** 4)
    for row, adjusted in zip(p_values, holm_by_row(p_values), strict=True):
        made = ~np.isnan(row)
        assert adjusted[made] == pytest.approx(multipletests(row[made], method="holm")[1])
        assert np.isnan(adjusted[~made]).all()


def ranks_of(means, stderr):
    pairs = [(first, second) for second in range(len(means)) for first in range(second)]
    tests = {(a, b): Difference(p=2 * stats.t.sf(abs(means[a] - means[b]) / stderr, 49)) for a, b in pairs}
    return [(each.rank, each.best, each.worst) for each in rank(means, adjust(tests))]


def test_the_reference_rank_intervals():
    assert ranks_of([0.60, 0.62, 0.70, 0.90], 0.025) == [(1, 1, 2), (2, 1, 2), (3, 3, 3), (4, 4, 4)]


def test_equal_scores_share_a_rank():
    assert ranks_of([0.9, 0.3, 0.1 + 0.2], 0.025) == [(3, 3, 3), (1, 1, 2), (1, 1, 2)]


@given(st.lists(st.floats(0, 1), max_size=8))
def test_a_rank_lies_within_its_interval(means):
    assert all(best <= place <= worst for place, best, worst in ranks_of(means, 0.05))
