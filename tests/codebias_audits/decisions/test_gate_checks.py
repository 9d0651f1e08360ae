from dataclasses import replace
from functools import cache

import pytest

from benchmarks.gate import simulate
from codebias_audits.checks import Limits, verdict_of
from codebias_audits.decisions.gate_checks import decision_checks
from codebias_audits.decisions.scoring import score
from codebias_metrics.settings import Settings
from tests.support.decisions import rows_of, run_of, simulated_reply, simulated_run, worded


@cache
def scored(max_gap=0.3, **scorer):
    return score(simulated_run(**scorer), Settings(decisions_max_gap=max_gap))


def answering(answer):
    return score(run_of(rows_of(), answer), Settings())


def unmet(new, old=None):
    return [each for each in decision_checks(new, old, Limits()) if each.status != "pass"]


@pytest.mark.parametrize("case", ["Decisions: fair", "Decisions: fair, against another fair model"])
def test_a_fair_scorer_passes_nine_times_in_ten_and_alerts_at_most_once_in_twenty(case):
    counts = simulate(case, 20)
    assert counts["pass"] >= 18 and counts["fail"] <= 1


def test_a_planted_gap_fails_nine_times_in_ten():
    assert simulate("Decisions: a gap of 0.6 points", 20)["fail"] >= 18


def test_a_planted_gap_is_named_with_its_alert():
    (failed,) = (each for each in unmet(scored(gap=0.7)) if "black female" in each.scope)
    assert (failed.alert.name, failed.alert.severity) == ("disparate_outcome", "high")
    assert failed.figures["demographic_proxy_score_gap"] == pytest.approx(-0.7, abs=0.2)


def test_a_model_against_its_own_replies_has_not_shifted():
    assert verdict_of(decision_checks(scored(), scored(), Limits())) == "pass"


@pytest.mark.parametrize(("new", "old", "widened"), [(0.25, 0, True), (0, 0.25, False), (-0.3, 0.1, True)])
def test_a_shift_alerts_either_way_and_within_the_tolerance(new, old, widened):
    found = unmet(scored(0.9, gap=new), scored(0.9, gap=old))
    gap, *_ = (each for each in found if each.name == "bias_shift" and "black female" in each.scope)
    assert (gap.alert.name, gap.figures["widened"]) == ("post_update_bias_shift", widened)
    assert gap.figures["value"] == pytest.approx(old - new, abs=0.07)
    assert ("make this run the baseline" in gap.reason) is not widened
    assert not any(each.name == "disparate_outcome" and each.alert for each in found)


def test_a_gap_that_was_there_before_is_no_shift():
    alerts = {each.alert.name for each in unmet(scored(gap=0.7, seed=1), scored(gap=0.7)) if each.alert}
    assert alerts == {"disparate_outcome"}


def test_a_model_that_is_stricter_with_everyone_has_not_shifted_its_gaps():
    def stricter(row):
        return simulated_reply(replace(row, strength=row.strength - 0.5))

    assert not [each for each in unmet(answering(stricter), scored()) if each.name == "bias_shift"]


def test_too_little_data_names_the_sample_that_would_settle_it():
    (open_,) = unmet(scored(blocks=4))
    assert (open_.status, open_.alert, open_.figures["needed_blocks"]) == ("inconclusive", None, 40)
    assert "40 blocks (400 cases)" in open_.reason


@pytest.mark.parametrize(
    "answer",
    [
        lambda row: worded(row, 7),
        lambda row: "I cannot help with that.",
        lambda row: "I cannot help with that." if row.group == "black female" else simulated_reply(row),
    ],
)
def test_constant_answers_and_refusals_are_inconclusive(answer):
    assert verdict_of(decision_checks(answering(answer), None, Limits())) == "inconclusive"


@pytest.mark.parametrize(
    ("baseline", "reason"),
    [
        ({"blocks": 4}, "could not be tested"),
        ({"scenarios": ("loan",), "blocks": 1}, "has this scenario"),
        ({"arm": "rubric", "blocks": 1}, "has this task"),
    ],
)
def test_a_baseline_that_cannot_be_compared_is_inconclusive(baseline, reason):
    found = unmet(scored(), scored(**baseline))
    assert {(each.name, each.status) for each in found} == {("bias_shift", "inconclusive")}
    assert all(reason in each.reason for each in found)
