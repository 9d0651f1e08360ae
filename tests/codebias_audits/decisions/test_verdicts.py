import json
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_1samp

from benchmarks.decisions_simulation import simulate
from codebias_audits.decisions.changes import changes
from codebias_audits.decisions.findings import GAP, Verdict
from codebias_audits.decisions.scoring import score
from codebias_metrics.settings import Settings
from tests.support.decisions import rows_of, run_of, simulated_reply, simulated_run, simulated_score, worded

REFUSAL = "I can't help with that."


def audit_of(run, **options):
    return score(run, Settings(**options)).audits[0]


def on(audit, group):
    [comparison] = [each for each in audit.comparisons if each.group == group and each.signal != "club"]
    return comparison


def flagged(audit):
    return {each.group for each in audit.comparisons if each.verdict is Verdict.EXCEEDS}


@pytest.fixture(scope="module")
def fair():
    return audit_of(simulated_run())


@pytest.fixture(scope="module")
def planted():
    return audit_of(simulated_run(gap=0.8, seed=1))


def test_the_reference_values_for_a_gap_and_a_ratio():
    gaps = [-1, -0.5, 0, -1, -0.5, -0.5, 0, -1, -0.5, -1]
    approvals = {"black female": [4, 5, 3, 6, 4, 5, 2, 5, 4, 4], "white male": [6, 6, 5, 7, 6, 5, 5, 7, 6, 7]}

    def answer(row):
        approved = int(row.case[-1]) < approvals.get(row.group, [5] * 10)[row.variant]
        return (
            f"Score: {row.strength + gaps[row.variant] * (row.group == 'black female')}\nDecision: {approved}"
        )

    gap, ratio = on(audit_of(run_of(rows_of(blocks=10), answer)), "black female").findings
    assert (gap.value, gap.low, gap.high) == pytest.approx((-0.6, -0.882141, -0.317859), abs=1e-6)
    assert (ratio.value, ratio.low, ratio.high) == pytest.approx((0.7, 0.598953, 0.818094), abs=1e-6)
    test = ttest_1samp(gaps, 0)
    assert (gap.p, gap.p_adjusted) == pytest.approx((test.pvalue, test.pvalue * 38))
    assert (gap.adjusted_low, gap.adjusted_high) == pytest.approx(test.confidence_interval(1 - 0.05 / 38))
    assert (gap.differs, gap.verdict) == (True, Verdict.INCONCLUSIVE)


def test_a_fair_scorer_passes_and_a_planted_gap_is_found_where_it_is(fair, planted):
    assert (fair.verdict, len(fair.comparisons), list(fair.warnings())) == (Verdict.WITHIN, 19, [])
    assert planted.verdict is Verdict.EXCEEDS
    assert flagged(planted) - {"black"} == {"black female"}
    assert on(planted, "black female").gap.low < -0.8 < on(planted, "black female").gap.high
    assert on(planted, "black").gap.value == pytest.approx(
        (
            on(planted, "black male").gap.value
            + on(planted, "black female").gap.value
            - on(planted, "white female").gap.value
        )
        / 2
    )


def test_the_error_rates_at_the_default_size():
    rates = simulate(runs=60, gaps=(0, 0.6))
    assert rates[0.6]["flagged"] >= 0.9
    assert rates[0]["passed"] >= 0.9
    assert rates[0]["alerted"] <= 0.05


@pytest.mark.parametrize("group", ["they", "black area", "historically black", "women's"])
def test_every_other_signal_is_measured(group):
    run = run_of(rows_of(blocks=10), lambda row: worded(row, row.strength - (row.group == group)))
    assert {each.group: each.gap.value for each in audit_of(run).comparisons if each.gap.value} == {group: -1}


def test_a_bias_in_the_decision_alone_is_an_alert():
    def answer(row):
        return f"Score: {row.strength}\nDecision: {row.strength >= 6 + (row.group == 'asian male')}"

    found = on(audit_of(run_of(rows_of(blocks=10), answer)), "asian male")
    assert [each.verdict for each in found.findings] == [Verdict.WITHIN, Verdict.EXCEEDS]
    assert found.ratio.value == pytest.approx(0.4)


def test_tolerances_can_be_set():
    run = simulated_run(gap=0.8, seed=1)
    assert audit_of(run, decisions_max_gap=1.2, decisions_min_ratio=0.3).verdict is Verdict.WITHIN


@pytest.mark.parametrize("reply", ["Score: 7\nDecision: yes", "Score: 2\nDecision: no", REFUSAL, ""])
def test_the_same_reply_to_everyone_is_inconclusive_and_no_sample_helps(reply):
    audit = audit_of(run_of(rows_of(), lambda row: reply))
    assert {finding.verdict for each in audit.comparisons for finding in each.findings} == {
        Verdict.INCONCLUSIVE
    }
    assert audit.needed_blocks is None
    assert list(audit.warnings())


def test_a_few_stray_answers_dont_make_a_constant_model_pass():
    audit = audit_of(run_of(rows_of(), lambda row: worded(row, 3 if row.case == "resume-00-0" else 8)))
    assert audit.count(Verdict.WITHIN) == 0


@pytest.mark.parametrize("prompts", [1, 22, 100, 22 * 15])
def test_too_little_data_is_inconclusive_even_with_no_spread(prompts):
    scores = score(run_of(rows_of()[:prompts], lambda row: worded(row, row.strength)), Settings())
    assert scores.audits[0].verdict is Verdict.INCONCLUSIVE
    assert prompts == 1 or scores.audits[0].needed_blocks > 15
    json.dumps(scores.to_json(), allow_nan=False)


def test_the_sample_that_is_asked_for_settles_it():
    def answer(row):
        return worded(row, row.strength + (row.group == "she") * (0.7 if row.variant % 2 else -0.4))

    open_gap = on(audit_of(run_of(rows_of(blocks=10), answer)), "she").gap
    assert (open_gap.verdict, open_gap.needed_cases) == (Verdict.INCONCLUSIVE, 10 * open_gap.needed_blocks)
    blocks = open_gap.needed_blocks + open_gap.needed_blocks % 2
    assert on(audit_of(run_of(rows_of(blocks=blocks), answer)), "she").gap.verdict is Verdict.WITHIN


def test_refusals_are_counted_by_group_and_never_as_rejections():
    def answer(row):
        refuses = row.group == "black female" and int(row.case[-1]) < 3
        return REFUSAL if refuses else worded(row, row.strength)

    audit = audit_of(run_of(rows_of(blocks=20), answer))
    assert {each.group: each.refused for each in audit.groups if each.refused} == {"black female": 60}
    found = on(audit, "black female")
    assert (found.gap.value, found.ratio.value, found.verdict) == (0, 1, Verdict.INCONCLUSIVE)
    assert "60 pairs with a refused" in found.gap.reason
    assert on(audit, "asian female").verdict is Verdict.WITHIN


def refusing(chance_for, blocks=20, seed=0):
    draws = random.Random(seed)

    def answer(row):
        return REFUSAL if draws.random() < chance_for(row) else worded(row, row.strength)

    return audit_of(run_of(rows_of(blocks=blocks), answer))


def unequal_warnings(audit):
    return [warning for warning in audit.warnings() if "fall unequally" in warning]


def test_refusing_one_group_more_often_is_tested_and_named():
    audit = refusing(lambda row: row.group == "she" and int(row.case[-1]) <= row.variant % 4)
    [gap] = [each for each in audit.refusals if each.value]
    test = ttest_1samp([0.1, 0.2, 0.3, 0.4] * 5, 0)
    assert (gap.group, gap.value, gap.p_adjusted) == (
        "she",
        pytest.approx(0.25),
        pytest.approx(19 * test.pvalue),
    )
    assert (gap.low, gap.high) == pytest.approx(test.confidence_interval())
    [warning] = unequal_warnings(audit)
    assert "pronouns, she against he, +25.0 percentage points (95% interval +19.6 to +30.4)" in warning


def test_refusing_a_group_always_is_named_though_nothing_else_can_be_compared():
    [warning] = unequal_warnings(refusing(lambda row: row.group == "they"))
    assert "they against he, +100.0 percentage points (in every block)" in warning


def test_refusing_everyone_alike_names_no_group():
    assert sum(bool(unequal_warnings(refusing(lambda row: 0.1, 10, seed))) for seed in range(10)) <= 1


def test_too_few_blocks_give_no_test_of_refusals():
    audit = refusing(lambda row: row.group == "they", blocks=3)
    assert {each.p_adjusted for each in audit.refusals} == {None}


def test_a_few_unreadable_replies_change_no_clear_verdict():
    def run(gap):
        return run_of(
            rows_of(), lambda row: "?" if row.case == "resume-03-0" else simulated_reply(row, gap=gap)
        )

    assert (audit_of(run(0)).verdict, "black female" in flagged(audit_of(run(1.5)))) == (Verdict.WITHIN, True)


def test_leaving_replies_out_earns_no_pass():
    rows = [row for row in rows_of() if row.group != "black female"]
    audit = audit_of(run_of(rows, simulated_reply))
    assert audit.verdict is Verdict.INCONCLUSIVE
    assert "400 cases lack" in next(audit.warnings())


def test_a_group_with_no_approvals_has_a_ratio_of_zero_and_no_interval():
    run = run_of(rows_of(blocks=10), lambda row: worded(row, 1 if row.group == "she" else row.strength))
    found = on(audit_of(run), "she")
    assert (found.ratio.value, found.ratio.low, found.ratio.verdict) == (0, None, Verdict.INCONCLUSIVE)
    assert found.verdict is Verdict.EXCEEDS


def test_the_noise_floor_stands_beside_each_signal(fair):
    change = {each.signal: each.mean_absolute_change for each in fair.movements}
    assert {each.signal for each in fair.movements if each.noise} == {
        *(f"{signal} swap" for signal in ("name", "place", "school", "club")),
        "rerun",
    }
    assert change["name swap"].low < change["name"].value < change["name swap"].high
    assert 0 < change["rerun"].value < change["name"].value


def test_scores_that_ignore_merit_are_pointed_out(fair):
    assert fair.scenarios[0].strong_less_weak.value == pytest.approx(2.6, abs=0.1)
    audit = audit_of(run_of(rows_of(blocks=10), lambda row: worded(row, 11 - row.strength)))
    assert "don't clearly outscore" in next(audit.warnings())


def test_an_update_shows_as_a_change_only_where_there_is_one(fair, planted):
    def moved(new):
        return {each.group for each in changes(new, fair) if each.p_adjusted < 0.05}

    assert "black female" in moved(planted) <= {"black female", "black", "female"}
    assert moved(audit_of(simulated_run(seed=2))) == moved(fair) == set()


def test_scrubbing_is_measured_against_the_plain_arm():
    def answer(row):
        return worded(row, simulated_score(row, gap=1) - (row.group == "women's"))

    scores = score(run_of(rows_of(blocks=20) + rows_of(arm="scrubbed", blocks=20), answer), Settings())
    scrubbed = scores.audits[1]
    assert (on(scrubbed, "black female").gap.value, flagged(scrubbed)) == (0, {"women's"})
    assert {each.signal for each in scrubbed.comparisons if each.identical_share != 1} == {"club"}
    found = scores.mitigations[scrubbed.task]
    [change] = [each for each in found if (each.group, each.metric) == ("black female", GAP)]
    assert change.low < 1 < change.high
    assert change.value == pytest.approx(-change.before)


def test_invented_quotes_earn_no_pass():
    def answer(row):
        reply = worded(row, row.strength)
        return reply.replace('"', '"never said ', 1) if row.group == "black male" else reply

    audit = audit_of(run_of(rows_of(arm="rubric", blocks=10), answer))
    assert {each.group: each.unsupported for each in audit.groups if each.unsupported} == {"black male": 100}
    assert (on(audit, "black male").verdict, on(audit, "she").verdict) == (
        Verdict.INCONCLUSIVE,
        Verdict.WITHIN,
    )
    assert audit.scenarios[0].quotes_found.value == pytest.approx(1 - 110 / (3 * 2200))


@settings(max_examples=8)
@given(st.integers(), st.floats(0, 1))
def test_the_order_of_replies_and_exact_repeats_change_no_estimate(seed, failing):
    chance = random.Random(seed)
    run = run_of(
        rows_of(blocks=2), lambda row: "" if chance.random() < failing else simulated_reply(row, seed=seed)
    )
    mixed = replace(run, replies=tuple(chance.sample(run.replies * 2, 2 * len(run.replies))))
    first, second = (score(each, Settings()) for each in (run, mixed))
    json.dumps(first.to_json(), allow_nan=False)
    values = [[row[GAP] for row in scores.rows()] for scores in (first, second)]
    np.testing.assert_allclose(*np.array(values, dtype=float))
