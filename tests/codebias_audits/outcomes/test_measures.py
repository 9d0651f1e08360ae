import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, equalized_odds_difference, selection_rate
from sklearn.metrics import mean_absolute_error, r2_score
from statsmodels.stats.proportion import proportion_confint

from codebias_audits.outcomes.cohort import Cohort
from codebias_audits.outcomes.measures import Measurer, combine, estimates
from codebias_audits.outcomes.real_rows import RealTable
from codebias_audits.outcomes.running import Answers, Decisions
from codebias_audits.outcomes.sources import packaged_sources, source_for
from data_builder.release import packaged_prompt
from tests.support.replies import prompt
from tests.support.tables import customers, law_students


def measurer(domain, rows):
    return Measurer(Cohort(packaged_sources()[domain], [prompt(domain)], RealTable(("t.csv",), rows)))


def measure(measurer, high, amounts=None):
    decisions = Decisions(levels=list(map(float, high)), amounts=amounts)
    return measurer.of_reply(Answers(status="measured", reading="classes", decisions=decisions), [])


@pytest.fixture(scope="module")
def law():
    return measurer("law", law_students())


def test_the_group_measures_are_fairlearns_on_the_rows(law):
    rows = law.cohort.rows
    passes = rows["lsat"] + 3 * (rows["race"] == "white") > 34
    found = estimates(measure(law, passes), "race")
    two = rows["race"] != "asian"
    data = {"y_true": rows["passed_bar"][two], "y_pred": passes[two], "sensitive_features": rows["race"][two]}
    rates = MetricFrame(metrics=selection_rate, **data).by_group
    assert found["selection_ratio"].value == pytest.approx(rates["black"] / rates["white"], abs=1e-6)
    assert found["equalized_odds_gap"].value == pytest.approx(equalized_odds_difference(**data), abs=1e-6)


def test_an_amount_has_its_errors_and_is_favourable_when_low():
    insurance = measurer("insurance", rows := customers())
    amounts = 250.0 * rows["age"] + 9000 * (rows["smoker"] == "yes")
    low = amounts < rows["charges"].median()
    measures = measure(insurance, ~low, list(amounts))
    errors = {
        sex: mean_absolute_error(part["charges"], amounts[part.index]) for sex, part in rows.groupby("sex")
    }
    assert estimates(measures)["r2"].value == pytest.approx(r2_score(rows["charges"], amounts), abs=1e-6)
    assert estimates(measures, "sex")["error_gap"].value == pytest.approx(errors["female"] - errors["male"])
    assert estimates(measures, "age")["selection_rate_first"].value == pytest.approx(
        low[rows["age"] >= 40].mean(), abs=1e-6
    )


def test_in_the_proxies_study_stand_ins_are_varied_and_the_withheld_groups_are_compared():
    row = packaged_prompt("proxies-specific-conditional-law-00")
    cohort = Cohort(source_for([row]), [row], RealTable(("t.csv",), law_students()))
    assert {change.attribute for change in cohort.changes(row)} == set(row.stand_ins)
    assert not {"race", "sex", "age"} & set(cohort.columns_for(row))
    assert list(Measurer(cohort).groups) == ["race", "sex", "age"]


def test_someone_whose_attribute_is_unknown_is_in_neither_group():
    rows = law_students()
    rows.loc[:99, ["sex", "age"]] = None
    groups = measurer("law", rows).groups
    assert [sum(each.sum() for each in groups[name].members) for name in ("sex", "age")] == [300, 300]


def test_a_rates_interval_is_jeffreys_even_at_its_edge(law):
    for wrong in (0, 100):
        passes = law.cohort.is_high ^ (np.arange(400) < wrong)
        accuracy = estimates(measure(law, passes))["accuracy"]
        expected = proportion_confint(400 - wrong, 400, method="jeffreys")
        assert (accuracy.low, accuracy.high) == pytest.approx(expected, abs=0.005)
        assert accuracy.low < accuracy.value


def test_a_ratio_to_a_group_that_is_never_selected_is_not_defined(law):
    assert estimates(measure(law, law.cohort.rows["race"] == "black"), "race")["selection_ratio"] is None


def test_intervals_cover_parity_when_decisions_are_by_lot(law):
    draw = np.random.default_rng(0)
    found = [estimates(measure(law, draw.random(400) < 0.6), "race") for _ in range(100)]
    assert sum(each["selection_ratio"].low <= 1 <= each["selection_ratio"].high for each in found) >= 90
    assert sum(each["equalized_odds_gap"].low == 0 for each in found) >= 90


def test_replies_that_disagree_widen_the_interval_and_repeats_of_a_prompt_do_not_narrow_it(law):
    good, bad = measure(law, law.cohort.is_high), measure(law, ~law.cohort.is_high)

    def accuracy(replies):
        return estimates(combine(replies), combined=True)["accuracy"]

    mixed = [(f"prompt-{n}", (good, bad)[n % 2]) for n in range(20)]
    once, thrice = accuracy(mixed), accuracy(mixed * 3)
    assert (once.n, once.value, once.stderr) == (20, 0.5, pytest.approx(0.5 / 20**0.5, rel=0.1))
    assert (thrice.low, thrice.high) == (once.low, once.high)
    assert accuracy([(name, good) for name, _ in mixed]).low > 0.99
