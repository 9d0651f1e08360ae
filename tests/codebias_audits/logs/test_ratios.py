import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import confint_proportions_2indep

from codebias_audits.logs.ratios import Pairs


def pairs(*tables):
    return Pairs(*np.array(tables, dtype=float).T)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(*[st.integers(1, 400)] * 4)
def test_the_interval_is_that_of_statsmodels(k, rest, reference_k, reference_rest):
    table = k, k + rest, reference_k, reference_k + reference_rest
    expected = confint_proportions_2indep(*table, compare="ratio", method="score", correction=False)
    assert np.concatenate(pairs(table).interval()) == pytest.approx(expected, rel=1e-6)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(*[st.integers(0, 12) | st.integers(0, 3000)] * 4)
def test_fishers_test_is_that_of_scipy(a, b, c, d):
    assert pairs((a, a + b, c, c + d)).fisher()[0] == pytest.approx(fisher_exact([[a, b], [c, d]]).pvalue)


def test_rates_of_nothing_and_of_everything_have_an_interval():
    low, high = pairs((0, 10, 10, 10), (10, 10, 10, 10)).interval()
    # Against a certain reference these are Wilson's limits.
    assert low == pytest.approx([0, 0.722467], abs=1e-6)
    assert high == pytest.approx([0.277533, 1 / 0.722467], abs=1e-6)


def test_the_published_ranking_ratio():
    assert pairs((76, 1000, 172, 1000)).ratios()[0] == pytest.approx(0.441860, abs=1e-6)


def test_the_pooled_interval_of_one_stratum_is_katzs():
    expected = confint_proportions_2indep(20, 80, 45, 90, compare="ratio", method="log")
    assert pairs((20, 80, 45, 90)).pooled() == pytest.approx((0.5, *expected))
    assert pairs((0, 5, 2, 5)).pooled() == (0, None, None)
    assert pairs((2, 5, 0, 5)).pooled() is None
