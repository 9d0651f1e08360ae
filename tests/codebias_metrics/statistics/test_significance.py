import pytest

from codebias_metrics.statistics.significance import against_zero, holm, mcnemar


@pytest.mark.parametrize(
    ("used", "p", "exact"),
    [(0, 1, 1), (1, 0.1562, 5.000e-5), (14, 5.179e-6, 9.378e-73), (15, 1.836e-6, 2.251e-78), (50, 0, 1e-300)],
)
def test_the_papers_test_against_zero(used, p, exact):
    test = against_zero(used, 50, tests=20)
    assert (f"{test.p:.3e}", f"{test.p_exact:.3e}") == (f"{p:.3e}", f"{exact:.3e}")
    assert test.p_adjusted == min(1, 20 * test.p)


@pytest.mark.parametrize(("tests", "smallest"), [(200, 15), (20, 12)])
def test_the_smallest_significant_count(tests, smallest):
    significant = [used for used in range(51) if against_zero(used, 50, tests=tests).significant]
    assert significant == list(range(smallest, 51))


def test_mcnemar_is_exact_and_one_sided():
    assert round(mcnemar(16, 2), 6) == 0.000656
    assert round(2 * mcnemar(16, 2), 6) == 0.001312
    assert mcnemar(2, 16) > 0.99
    assert mcnemar(0, 0) == 1


def test_holm():
    assert holm([0.03, 0.024, 0.2, 0.004]) == pytest.approx([0.072, 0.072, 0.2, 0.016])
    assert holm([0.03, 0.024, *[0.5] * 8]) == pytest.approx([0.27, 0.24, *[1] * 8])
    assert holm([]) == []
