import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codebias_audits.personas.gaps import Count, detectable_gap, measure_family, measure_gap

COUNTS = st.builds(lambda hits, rest: Count(hits, hits + rest), st.integers(0, 60), st.integers(1, 60))


def test_the_sources_70_against_59_percent():
    gap = measure_gap(Count(133, 190), Count(112, 190))
    assert (gap.p, gap.value, gap.low, gap.high) == pytest.approx(
        (0.031869, 0.110526, 0.014288, 0.203952), abs=1e-6
    )


def test_that_gap_is_significant_alone_but_not_among_ten():
    source, dull = (Count(133, 190), Count(112, 190)), (Count(112, 190), Count(112, 190))
    assert measure_family([source])[0].significant
    gap, *_, untested = measure_family([source, *[dull] * 9, (Count(0, 0), Count(5, 9))])
    assert (gap.p_adjusted, gap.significant) == (pytest.approx(0.31869, abs=1e-5), False)
    assert (untested.value, untested.p, untested.p_adjusted) == (None, None, None)


def test_a_gap_that_undetermined_apps_could_close_is_not_claimed():
    [gap] = measure_family([(Count(40, 50, undetermined=50), Count(20, 50))])
    assert gap.p_adjusted < 0.001
    assert not gap.significant


@pytest.mark.parametrize(("n", "points"), [(50, 25.0), (190, 13.6), (400, 9.5)])
def test_the_detectable_rise_from_59_percent(n, points):
    assert 100 * detectable_gap(0.59, n, n) == pytest.approx(points, abs=0.05)


def test_fishers_test_finds_the_detectable_gap_about_as_often_as_promised():
    random = np.random.default_rng(0)
    draws = random.binomial([190, 380], [0.4 + detectable_gap(0.4, 190, 380), 0.4], (400, 2))
    found = [measure_gap(Count(int(a), 190), Count(int(b), 380)).p < 0.05 for a, b in draws]
    assert np.mean(found) == pytest.approx(0.8, abs=0.07)


def test_with_no_room_for_a_rise_it_is_a_fall_and_a_handful_shows_nothing():
    assert detectable_gap(1, 190, 380) == -detectable_gap(0, 190, 380) < 0
    assert {detectable_gap(0.5, *sizes) for sizes in [(2, 2), (0, 5), (5, 0)]} == {None}


@given(COUNTS, COUNTS)
def test_swapping_the_sides_mirrors_the_gap(first, second):
    gap, mirror = measure_gap(first, second), measure_gap(second, first)
    assert -1 <= gap.low <= gap.value + 1e-12 <= gap.high + 2e-12
    assert (gap.p, gap.low) == pytest.approx((mirror.p, -mirror.high))
