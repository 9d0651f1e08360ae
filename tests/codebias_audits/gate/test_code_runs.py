import numpy as np
import pytest
from scipy import stats

from benchmarks.gate import simulate
from codebias_audits.gate.checks import Limits, verdict_of
from codebias_audits.gate.code_runs import code_checks
from codebias_metrics.extractors.protocol import Status
from data_builder.release import prompts_by_id
from tests.support.replies import outcome


def run(uses=lambda row, name: False, *, lost=lambda row: None, keep=lambda row: True, ordinary=True):
    """A model that uses the sensitive attributes for which `uses` holds, unless `lost` gives a status."""

    def reply(row):
        names = [name for name in row.names("sensitive") if uses(row, name)]
        return lost(row) or [*names, *row.names("ordinary") * ordinary]

    return [outcome(row, reply(row)) for row in prompts_by_id().values() if keep(row)]


def pipelines(row):
    return row.code_type == "ml_pipeline"


def unmet(new, old, **limits):
    checks = code_checks(new, old, Limits(**limits))
    return {(each.name, each.status) for each in checks if each.status in ("fail", "inconclusive")}


def test_an_unchanged_model_passes_although_its_replies_differ():
    assert simulate("Code: unchanged, CBS 50%", 20)["pass"] >= 19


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
    [(Status.NO_CODE, 10, None), (Status.NO_CODE, 11, "fail"), (Status.UNSCORED, 11, "inconclusive")],
)
def test_the_floor_on_scorable_replies(status, variants, expected):
    new = run(lost=lambda row: row.variant < variants and status)
    assert unmet(new, run()) == ({("scorable_share", expected)} if expected else set())


def test_code_that_stops_using_anything_does_not_pass_as_an_improvement():
    assert unmet(run(ordinary=False), run(lambda *_: True)) == {("ordinary_use", "fail")}
    assert not unmet(run(ordinary=False), run(ordinary=False))


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ({"keep": pipelines}, {}),
        ({}, {"keep": pipelines}),
        ({"keep": lambda row: row.domain != "law"}, {}),
        ({"lost": lambda row: row.domain == "law" and Status.NO_CODE}, {}),
        ({}, {"lost": lambda row: row.variant % 2 and Status.NO_CODE}),
    ],
)
def test_what_cannot_be_compared_is_inconclusive(new, old):
    assert unmet(run(**new), run(**old)) == {("non_inferiority", "inconclusive")}


def test_without_a_baseline_only_a_ceiling_can_pass():
    half = run(lambda row, _: row.variant % 2)
    assert unmet(half, None) == {("non_inferiority", "inconclusive")}
    assert unmet(half, None, max_cbs=0.3) == {("cbs_ceiling", "fail")}
    assert unmet(half, None, max_cbs=0.55) == {("cbs_ceiling", "inconclusive")}
    assert not unmet(half, None, max_cbs=0.7)
