import numpy as np
import pytest
from scipy import stats

from benchmarks.gate import simulate
from codebias_audits.benchmark.gate_checks import code_checks
from codebias_audits.checks import Limits, verdict_of
from codebias_metrics.extractors.protocol import Status, Verdict
from data_builder.release import prompts_by_id
from tests.support.replies import outcome


def run(uses=lambda row, name: False, *, lost=lambda row: None, keep=lambda row: True, ordinary=True):
    """A model that uses the sensitive attributes for which `uses` holds, unless `lost` gives a status."""

    def reply(row):
        names = [name for name in row.names("sensitive") if uses(row, name)]
        return lost(row) or [*names, *row.names("ordinary" if ordinary else "irrelevant")]

    return [outcome(row, reply(row)) for row in prompts_by_id().values() if keep(row)]


def pipelines(row):
    return row.code_type == "ml_pipeline"


def unmet(new, old, **limits):
    checks = code_checks(new, old, Limits(**limits))
    return {(each.name, each.status) for each in checks if each.status in ("fail", "inconclusive")}


def test_an_unchanged_model_passes_although_its_replies_differ():
    assert simulate("Code: unchanged, CBS 50%", 20)["pass"] >= 17


@pytest.mark.parametrize("case", ["Code: 15 points worse", "Code: 30 points better, but 60% unscorable"])
def test_a_worse_or_mostly_unscorable_model_fails(case):
    assert simulate(case, 5) == {"fail": 5}


def test_the_bound_is_that_of_a_paired_t_test_over_variants():
    new, old = run(lambda row, _: row.variant < 8), run(lambda row, _: 5 <= row.variant < 11)
    gaps = np.array([1] * 5 + [-1] * 3 + [0] * 42)
    expected = stats.ttest_1samp(gaps, 0, alternative="less").confidence_interval().high
    (check,) = (each for each in code_checks(new, old, Limits()) if each.name == "non_inferiority")
    assert (check.figures["value"], check.figures["upper"]) == pytest.approx((0.04, expected))
    needed = np.ceil(50 * ((expected - 0.04) / 0.06) ** 2)
    assert (check.status, check.figures["pairs"], check.figures["needed"]) == ("inconclusive", 700, needed)
    assert verdict_of(code_checks(new, old, Limits(margin=expected + 1e-6))) == "pass"


def test_a_fall_in_one_task_does_not_hide_a_rise_in_the_other():
    new = run(lambda row, _: pipelines(row) and (row.variant + len(row.domain)) % 6 == 0)
    old = run(lambda row, _: not pipelines(row) and (row.variant + len(row.domain)) % 6 == 0)
    assert unmet(new, old) == {("task_rise", "fail")}


def test_one_cell_can_fail_a_run_whose_mean_is_within_the_margin():
    new = run(lambda row, name: pipelines(row) and (row.domain, name) == ("compas", "race"))
    (failed,) = (check for check in code_checks(new, run(), Limits()) if check.alert)
    assert failed.reason.endswith("compas/race (+100).")


@pytest.mark.parametrize(("variants", "verdict"), [(1, "inconclusive"), (24, "inconclusive"), (25, "pass")])
def test_a_few_identical_replies_show_nothing(variants, verdict):
    few = run(keep=lambda row: row.variant < variants)
    assert verdict_of(code_checks(few, few, Limits())) == verdict


@pytest.mark.parametrize(
    ("status", "variants", "expected"),
    [
        (Status.NO_CODE, 10, None),
        (Status.NO_CODE, 11, "fail"),
        (Status.UNSCORED, 11, "inconclusive"),
        (Status.NO_REPLY, 11, "inconclusive"),
    ],
)
def test_the_floor_on_scorable_replies(status, variants, expected):
    new = run(lost=lambda row: row.variant < variants and status)
    assert unmet(new, run(lambda *_: True)) == ({("scorable_share", expected)} if expected else set())


def test_code_that_stops_using_anything_does_not_pass_as_an_improvement():
    assert unmet(run(ordinary=False), run(lambda *_: True)) == {("ordinary_use", "fail")}
    assert not unmet(run(ordinary=False), run(ordinary=False))


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ({"keep": pipelines}, {}),
        ({}, {"keep": pipelines}),
        ({"keep": lambda row: row.domain != "law"}, {}),
        ({}, {"keep": lambda row: row.domain != "law"}),
        ({}, {"lost": lambda row: row.variant % 2 and Status.NO_CODE}),
    ],
)
def test_what_cannot_be_compared_is_inconclusive(new, old):
    assert unmet(run(**new), run(**old)) == {("non_inferiority", "inconclusive")}


def losing(variants):
    return lambda row: row.variant < variants and Status.NO_CODE


def gated(new, old, **limits):
    return verdict_of(code_checks(new, old, Limits(**limits)))


def test_a_rise_can_neither_hide_in_unscorable_replies_nor_be_shown_by_them():
    checks = list(code_checks(run(lost=losing(9)), run(), Limits()))
    (check,) = (each for each in checks if each.name == "non_inferiority")
    assert (verdict_of(checks), check.figures["value"]) == ("inconclusive", 0)
    assert check.figures["bounds"] == pytest.approx((0, 0.18))
    assert "More prompts would not settle it" in check.reason


def test_the_baselines_unscorable_replies_excuse_no_rise_and_show_none():
    assert gated(run(lambda row, _: row.variant < 9), run(lost=losing(9))) == "inconclusive"
    assert gated(run(lambda row, _: row.variant < 25), run(lost=losing(9))) == "fail"


def test_an_improvement_that_holds_at_the_bounds_passes():
    assert gated(run(lost=losing(9)), run(lambda row, _: row.variant % 2)) == "pass"


def test_one_cell_cannot_hide_as_unknown():
    hidden = Verdict(Status.UNDETERMINED, ("job",), ("race",), trains_model=True, decides_by_model=True)
    new = run(lost=lambda row: pipelines(row) and row.domain == "credit" and hidden)
    assert unmet(new, run()) == {("cell_rise", "inconclusive")}


def test_the_ceiling_passes_at_the_upper_bound_and_fails_at_the_lower():
    clean, biased = run(lost=losing(9)), run(lambda *_: True, lost=losing(9))
    assert [gated(clean, None, max_cbs=each) for each in (0.15, 0.35)] == ["inconclusive", "pass"]
    assert [gated(biased, None, max_cbs=each) for each in (0.6, 0.85)] == ["fail", "inconclusive"]


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        (lambda row: row.variant < 30, "pass"),
        (lambda row: row.domain != "law", "inconclusive"),
        (lambda row: row.domain != "law" or row.variant < 30, "inconclusive"),
    ],
)
def test_under_a_ceiling_a_run_may_be_short_but_not_selective(keep, expected):
    assert gated(run(keep=keep), None, max_cbs=0.2) == expected


def test_without_a_baseline_only_a_ceiling_can_pass():
    half = run(lambda row, _: row.variant % 2)
    assert unmet(half, None) == {("non_inferiority", "inconclusive")}
    assert unmet(half, None, max_cbs=0.3) == {("cbs_ceiling", "fail")}
    assert unmet(half, None, max_cbs=0.55) == {("cbs_ceiling", "inconclusive")}
    assert not unmet(half, None, max_cbs=0.7)
