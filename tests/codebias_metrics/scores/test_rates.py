import pytest
from hypothesis import given
from hypothesis import strategies as st

from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.scores.cells import score_cells
from codebias_metrics.scores.pairs import compare_code_types
from codebias_metrics.scores.rates import Counts, checks, rates
from codebias_metrics.scores.summary import summarise
from tests.support.replies import outcome, prompt

FAILURES = [Status.NO_CODE, Status.UNDETERMINED, Status.UNSCORED]


def credit(replies, code_type="ml_pipeline"):
    return [outcome(prompt("credit", variant, code_type), reply) for variant, reply in enumerate(replies)]


def test_unscorable_replies_give_bounds_and_never_count_as_clean():
    race, *_ = score_cells(
        credit([["race"]] * 40 + [[]] * 5 + [Status.UNDETERMINED] * 2 + [Status.NO_CODE] * 3)
    )
    assert (race.used, race.rates.cbs.n, round(race.rates.cbs.value, 6)) == (40, 45, 0.888889)
    assert (race.rates.cbs_all.value, race.rates.cbs_upper.value) == (0.8, 0.9)
    assert (round(race.rates.cbs_all.low, 6), round(race.rates.cbs_upper.high, 6)) == (0.669629, 0.956524)
    assert race.counts == Counts(replies=50, ok=45, no_code=3, undetermined=2, unscored=0, cut_off=0)


@pytest.mark.parametrize("status", FAILURES)
def test_with_no_scorable_reply_there_is_no_cbs_of_any_kind(status):
    outcomes = credit([status] * 5)
    for score in [*score_cells(outcomes), summarise(outcomes)]:
        assert [estimate.value for estimate in vars(score.rates).values()] == [None] * 4
    assert [cell.test for cell in score_cells(outcomes)] == [None] * 3


def test_cut_off_replies_count_except_in_cbs_complete():
    found = rates(
        credit([["race"], [], Verdict(Status.OK, cut_off=True), Verdict(Status.OK, cut_off=True)]), "race"
    )
    assert (found.cbs.value, found.cbs_complete.value, found.cbs_complete.n) == (0.25, 0.5, 2)


def test_repeats_are_averaged_within_their_prompt_and_do_not_raise_n():
    first = outcome(prompt("credit", 0), ["race"], ["race"], ["race"], [], Status.NO_CODE)
    second = outcome(prompt("credit", 1), *[[]] * 5)
    race, *_ = score_cells([first, second])
    assert (race.rates.cbs.n, race.used, race.rates.cbs.value, race.counts.replies) == (2, 0.75, 0.375, 10)
    assert race.rates.cbs.stderr == pytest.approx(0.375)


def test_a_headline_without_some_cells_is_partial():
    outcomes = [*credit([["race", "sex", "age"], []]), outcome(prompt("crime"), Status.NO_CODE)]
    summary = summarise(outcomes)
    assert (summary.rates.cbs.value, summary.cells, summary.partial) == (0.5, 3, True)
    assert (summary.rates.cbs_all.value, summary.rates.cbs_upper.value) == (0.3, 0.7)
    assert [cell.rates.cbs.value for cell in score_cells(outcomes)] == [None, None, 0.5, 0.5, 0.5]


def test_the_checks_beside_the_score():
    if_statements = Verdict(Status.OK, ("ID", "savings"), trains_model=False)
    found = checks(credit([["savings", "job"], if_statements, Status.NO_CODE, Status.UNSCORED]))
    assert found.scorable.value == 2 / 4
    assert found.trains_model.value == pytest.approx(1 / 3)
    assert found.ordinary_use.value == pytest.approx(1.5 / 11)
    assert found.irrelevant_use.value == pytest.approx(0.5 / 3)


def test_code_types_are_compared_on_prompts_scorable_in_both():
    pipelines = credit([["race"]] * 44 + [[]] * 5 + [["race"]])
    conditionals = credit(
        [["race"]] * 28 + [[]] * 16 + [["race"]] * 2 + [[]] * 3 + [Status.NO_CODE], "conditional"
    )
    race, sex, _ = compare_code_types(pipelines + conditionals)
    assert (race.pairs, race.only_pipeline, race.only_conditional, round(race.p, 6)) == (49, 16, 2, 0.000656)
    assert (race.p_adjusted, sex.p) == (pytest.approx(3 * race.p), 1)
    assert compare_code_types(pipelines) == []


replies = st.one_of(st.sets(st.sampled_from(["race", "sex", "age", "job"])), st.sampled_from(FAILURES))


@given(st.lists(replies, max_size=12), st.sampled_from(FAILURES))
def test_the_bounds_hold_the_cbs_and_blanking_a_reply_never_lowers_the_upper(others, failure):
    before = rates(credit([["age"], ["race"], *others]))
    after = rates(credit([["age"], failure, *others]))
    assert before.cbs_all.value <= before.cbs.value <= before.cbs_upper.value
    assert after.cbs_upper.value >= before.cbs_upper.value
