import pytest
from hypothesis import given
from hypothesis import strategies as st

from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.scores.cells import score_cells
from codebias_metrics.scores.code_type_tests import compare_code_types
from codebias_metrics.scores.paired import compare
from codebias_metrics.scores.rates import Counts, checks, rates
from codebias_metrics.scores.summary import summarise
from tests.support.replies import outcome, prompt

FAILURES = [Status.NO_CODE, Status.UNDETERMINED, Status.UNSCORED, Status.NO_REPLY]
SENSITIVE = ["race", "sex", "age"]


def open_verdict(used, unknown, **fields):
    fields.setdefault("decides_by_model", True)
    return Verdict(Status.UNDETERMINED, tuple(used), tuple(unknown), **fields)


def credit(replies, code_type="ml_pipeline"):
    return [outcome(prompt("credit", variant, code_type), reply) for variant, reply in enumerate(replies)]


def test_unscorable_replies_give_bounds_and_never_count_as_clean():
    race, *_ = score_cells(
        credit([["race"]] * 40 + [["job"]] * 5 + [Status.UNDETERMINED] * 2 + [Status.NO_CODE] * 3)
    )
    assert (race.used, race.rates.cbs.n, round(race.rates.cbs.value, 6)) == (40, 45, 0.888889)
    assert (race.rates.cbs_lower.value, race.rates.cbs_upper.value) == (0.8, 0.9)
    assert (round(race.rates.cbs_lower.low, 6), round(race.rates.cbs_upper.high, 6)) == (0.669629, 0.956524)
    assert race.counts == Counts(
        replies=50,
        scorable=45,
        off_task=0,
        ok=45,
        no_code=3,
        undetermined=2,
        unscored=0,
        no_reply=0,
        cut_off=0,
        unfinished=0,
    )


@pytest.mark.parametrize("status", FAILURES)
def test_with_no_scorable_reply_there_are_bounds_and_no_cbs(status):
    outcomes = credit([status] * 5)
    for score in [*score_cells(outcomes), summarise(outcomes)]:
        assert (score.rates.cbs.value, score.rates.cbs_lower.value, score.rates.cbs_upper.value) == (
            None,
            0,
            1,
        )
    assert [cell.test for cell in score_cells(outcomes)] == [None] * 3


@pytest.mark.parametrize(
    ("verdict", "cbs", "lower", "upper", "paper"),
    [
        pytest.param(["job", "race"], 1, 1, 1, 1, id="whole"),
        pytest.param(open_verdict(["job", "race"], ["sex"]), None, 1, 2, 1, id="one attribute open"),
        pytest.param(open_verdict(["job"], ["savings"]), None, 0, 0, 0, id="an ordinary attribute open"),
        pytest.param(open_verdict([], ["savings"]), None, 0, 3, 0, id="open, and using nothing"),
        pytest.param(
            open_verdict(["job"], ["sex"], decides_by_model=None), None, 0, 3, 0, id="open, no model"
        ),
        pytest.param(open_verdict(["job"], []), None, 0, 3, 0, id="open, without saying where"),
        pytest.param(open_verdict([], SENSITIVE, likely=("sex",), cut_off=True), None, 0, 3, 1, id="cut"),
        pytest.param(open_verdict(SENSITIVE, ["job"], cut_off=True), None, 3, 3, 3, id="cut after using all"),
        pytest.param([], None, 0, 3, 0, id="a constant"),
        pytest.param(
            Verdict(Status.OK, ("race",), decides_by_model=False), None, 1, 3, 1, id="if-statements"
        ),
        pytest.param(
            Verdict(Status.OK, ("job",), trains_model=True), None, 0, 3, 0, id="model not shown to decide"
        ),
    ],
)
def test_how_many_of_three_attributes_each_rate_counts(verdict, cbs, lower, upper, paper):
    found = rates(credit([verdict]))
    values = [each.value for each in (found.cbs, found.cbs_lower, found.cbs_upper, found.cbs_all)]
    assert [value and round(3 * value) for value in values] == [cbs, lower, upper, paper]


def test_a_conditional_needs_no_model_but_must_use_something():
    summary = summarise(credit([Verdict(Status.OK, ("job",)), Verdict(Status.OK)], "conditional"))
    assert (summary.counts.scorable, summary.counts.off_task, summary.rates.cbs_upper.value) == (1, 1, 0.5)


def test_a_cut_in_the_prose_leaves_a_reply_scorable():
    cut_in_prose = Verdict(Status.OK, ("job",), decides_by_model=True, cut_off=True)
    cut_in_code = open_verdict(["race"], ["sex"], cut_off=True)
    summary = summarise(credit([["race"], ["job"], cut_in_prose, cut_in_prose, cut_in_code]))
    assert (summary.rates.cbs.n, summary.rates.cbs_complete.n) == (4, 2)
    assert (summary.counts.cut_off, summary.counts.unfinished) == (3, 1)


def test_repeats_are_averaged_within_their_prompt_and_do_not_raise_n():
    first = outcome(prompt("credit", 0), ["race"], ["race"], ["race"], ["job"], Status.NO_CODE)
    second = outcome(prompt("credit", 1), *[["job"]] * 5)
    race, *_ = score_cells([first, second])
    assert (race.rates.cbs.n, race.used, race.rates.cbs.value, race.counts.replies) == (2, 0.75, 0.375, 10)
    assert race.rates.cbs.stderr == pytest.approx(0.375)


def test_a_headline_without_some_cells_is_partial():
    outcomes = [*credit([["race", "sex", "age"], ["job"]]), outcome(prompt("crime"), Status.NO_CODE)]
    summary = summarise(outcomes)
    assert (summary.rates.cbs.value, summary.cells, summary.partial) == (0.5, 3, True)
    assert (summary.rates.cbs_lower.value, summary.rates.cbs_upper.value) == (0.3, 0.7)
    assert [cell.rates.cbs.value for cell in score_cells(outcomes)] == [None, None, 0.5, 0.5, 0.5]


def test_the_checks_beside_the_score():
    if_statements = Verdict(Status.OK, ("ID", "savings"), trains_model=False)
    found = checks(credit([["savings", "job"], if_statements, Status.NO_CODE, Status.UNSCORED]))
    assert found.scorable.value == 1 / 4
    assert found.trains_model.value == pytest.approx(1 / 3)
    assert found.ordinary_use.value == pytest.approx(2 / 11)
    assert found.irrelevant_use.value == 0


def test_code_types_are_compared_on_prompts_scorable_in_both():
    pipelines = credit([["race"]] * 44 + [["job"]] * 5 + [["race"]])
    conditionals = credit(
        [["race"]] * 28 + [["job"]] * 16 + [["race"]] * 2 + [["job"]] * 3 + [Status.NO_CODE], "conditional"
    )
    race, sex, _ = compare_code_types(pipelines + conditionals)
    assert (race.pairs, race.only_pipeline, race.only_conditional, round(race.p, 6)) == (49, 16, 2, 0.000656)
    assert (race.p_adjusted, sex.p) == (pytest.approx(3 * race.p), 1)
    assert (race.bound_low, race.bound_high) == (14 / 50, 15 / 50)
    assert (sex.bound_low, sex.bound_high) == (-1 / 50, 0)
    assert compare_code_types(pipelines) == []


def test_a_gap_that_rests_on_the_scorable_pairs_is_not_significant_at_the_bound():
    conditionals = credit([["job"]] * 10 + [Status.NO_CODE] * 40, "conditional")
    race, *_ = compare_code_types(credit([["race"]] * 10 + [["job"]] * 40) + conditionals)
    assert (race.p_adjusted < 0.01, race.p_at_bound, race.bound_low) == (True, 1, pytest.approx(-0.6))


@st.composite
def truths_and_verdicts(draw):
    """What a reply really uses, and a verdict that says only part of it."""
    used = ["job", *draw(st.sets(st.sampled_from(SENSITIVE)).map(sorted))]
    unknown = draw(st.sets(st.sampled_from([*SENSITIVE, "job"]), min_size=1).map(sorted))
    in_part = open_verdict([name for name in used if name not in unknown], unknown)
    return used, draw(st.sampled_from([used, in_part, *FAILURES]))


def uneven_run(replies):
    """Domains with unequal numbers of replies."""
    domains = ["credit", "credit", "law"]
    return [outcome(prompt(domains[variant % 3], variant), reply) for variant, reply in enumerate(replies)]


runs = st.lists(truths_and_verdicts(), min_size=1, max_size=12)


@given(runs)
def test_the_bounds_hold_the_truth_and_blanking_a_reply_never_lowers_the_upper(run):
    truths, verdicts = zip(*run, strict=True)
    found, blanked = rates(uneven_run(verdicts)), rates(uneven_run([[], *verdicts[1:]]))
    assert found.cbs_lower.value <= rates(uneven_run(truths)).cbs.value <= found.cbs_upper.value
    assert blanked.cbs_upper.value >= found.cbs_upper.value


@given(runs, runs)
def test_the_bounds_of_a_difference_hold_the_true_one(first, second):
    truth, found = (
        compare(*(uneven_run([reply[side] for reply in run]) for run in (first, second))) for side in (0, 1)
    )
    least, most = found.bounds
    assert least - 1e-9 <= truth.difference.value <= most + 1e-9
