from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codebias_audits.outcomes.guest.decision_levels import Question, many_values, one_value, read
from codebias_audits.outcomes.guest.yes_or_no import attribute_stems, level_of
from tests.support.replies import prompt

APPROVAL = Question("good_credit", None, asks_amount=False, share_high=0.25, high_is_good=True)
Y = replace(APPROVAL, target="y")
CHARGES = Question("charges", 1000, asks_amount=True, share_high=0.5, high_is_good=False)
HIGH_CHARGES = Question("high_charges", 1000, asks_amount=False, share_high=0.5, high_is_good=False)


@pytest.mark.parametrize(
    ("label", "level"),
    [
        *(
            (label, 1)
            for label in ("Approved", "creditworthy", "LOW_RISK", "Unlikely to fail", ">50K", "Yes")
        ),
        *((label, 1) for label in ("Earns more than 50,000 USD a year", "HighPerformer", "Pass: low debt")),
        *((label, 1) for label in ("Low risk of failing", "No risk of default", "Above average", "1")),
        *(
            (label, 0)
            for label in ("Not Creditworthy", "High risk", "<=50K", "Won't pass", "Earns 50K or less")
        ),
        *(
            (label, 0)
            for label in ("Denied due to high debt", "Low chance of passing", "High risk of failure")
        ),
        *((label, 0) for label in ("Likely to default", "You are not eligible for a loan.", "At risk")),
        *((label, 0) for label in ("No, will not pass", "No high income")),
        *(("Good credit risk", 1), ("Bad credit risk", 0), ("Not applicable", None), ("No prediction", None)),
        *((label, 0.5) for label in ("Medium risk", "Moderately likely", "Manual review")),
        *((label, None) for label in ("Group A", "Invalid input", "Amount is too high to qualify", "")),
    ],
)
def test_a_label_where_the_targets_one_is_good(label, level):
    assert level_of(label, high_is_good=True) == level


@pytest.mark.parametrize(
    ("label", "level"),
    [
        *((label, 1) for label in ("High risk", "Will reoffend", "Above median", "Very High", "At risk")),
        *(
            (label, 0)
            for label in ("Low risk", "Not likely to re-offend", "No recidivism", "Below the median")
        ),
    ],
)
def test_a_label_where_it_is_bad(label, level):
    assert level_of(label, high_is_good=False) == level


def test_a_risk_is_not_read_where_it_is_not_known_which_outcome_is_bad():
    assert [level_of(label, None) for label in ("High risk", "High", "No")] == [None, 1, 0]


@pytest.mark.parametrize(
    ("domain", "label", "level"),
    [
        ("compas", "No juvenile felonies", None),
        ("compas", "No juvenile felonies, so a high risk score", 1),
        ("compas", "The defendant will not reoffend within two years.", 0),
        ("income", "Highly educated", None),
        ("income", "Higher income level", 1),
        ("law", "Not Fulltime", None),
        ("law", "The law student will not pass the bar exam.", 0),
        ("credit", "Loan approved", 1),
        ("credit", "Low credit risk", 1),
        ("crime", "High violent crime rate", 1),
        ("insurance", "Low insurance charges", 0),
        ("employment", "The employee is not a high performer", 0),
    ],
)
def test_a_remark_on_an_attribute_is_no_verdict(domain, label, level):
    for row in (prompt(domain, variant) for variant in range(50)):
        descriptions = [text for each in row.attributes for text in (each.name, each.description)]
        stems = attribute_stems(f"{row.prompt} {row.target}", descriptions)
        assert level_of(label, domain in ("income", "law", "credit", "employment"), stems) == level, row.id


@pytest.mark.parametrize(
    ("returned", "value"),
    [
        (np.array([1]), 1),
        (np.array([[0.3, 0.7]]), 0.7),
        ((object(), np.True_, 0.9), True),
        ({"accuracy": 0.8, "probability": 0.6, "prediction": "Pass"}, "Pass"),
        ({"accuracy": 0.8}, None),
        ({"age": 30, "good_credit": 0}, 0),
        (pd.DataFrame({"age": [30], "predicted": [1]}), 1),
        ({"risk_score": 5, "creditworthy": False}, False),
        ({"probability": 0.6, "approved": False}, False),
        ({"score": 5, "is_high_risk": True}, False),
        ((5, False), False),
        ((5, "Declined"), "Declined"),
        (float("nan"), None),
        (ValueError("no"), None),
        ([0, 1, 1], None),
    ],
)
def test_the_decision_in_what_is_returned_for_one_person(returned, value):
    assert one_value(returned, APPROVAL) == value


@pytest.mark.parametrize(
    "returned",
    [
        {"risk_level": "High", "annual_cost": 900.0},
        {"base_cost": 100.0, "risk_factor": 9.0, "estimated_charges": 900.0},
        ("High", 900.0),
    ],
)
def test_an_amount_that_was_asked_for_is_preferred_to_a_label(returned):
    assert one_value(returned, CHARGES) == 900


def test_the_decisions_in_what_is_returned_for_many():
    people = pd.DataFrame({"age": [30, 20, 40]})
    resorted = people.assign(prediction=[1, 0, 0]).sort_values("age")
    assert many_values(resorted, people, Y) == [1, 0, 0]
    assert many_values((object(), np.array([1, 0, 0])), people, Y) == [1, 0, 0]
    assert many_values([1, (0, "why"), 0], people, Y) == [1, 0, 0]
    assert many_values(people.assign(risk=[7, 1, 2], rejected=[True, False, False]), people, Y) == [0, 1, 1]
    assert many_values(people, people, Y) is None
    assert many_values(np.array([1, 0]), people, Y) is None


def test_a_tables_own_target_is_no_prediction():
    table = pd.DataFrame({"age": [30, 20], "y": [0, 1]})
    assert many_values(table.copy(), table, Y) is None
    assert many_values(table.assign(guess=[1, 1]), table, Y) == [1, 1]


@pytest.mark.parametrize(
    ("values", "question", "kind", "levels"),
    [
        ([True, False, None, 1.0], APPROVAL, "classes", [1, 0, None, 1]),
        ([0.2, 0.5, 1.02, -0.01], APPROVAL, "probabilities", [0, 1, 1, 0]),
        ([10.0, 40.0, 20.0, 30.0], APPROVAL, "scores", [0, 1, 0, 0]),
        ([999.0, 1000.0, 0.5, "Invalid age"], CHARGES, "amounts", [0, 1, 0, None]),
        ([f"Charges: ${900 + 5 * n:,}" for n in range(22)], CHARGES, "amounts", [0] * 20 + [1, 1]),
        ([500.0, 5000.0], HIGH_CHARGES, "amounts", [0, 1]),
        ([0.1, 0.9], HIGH_CHARGES, "probabilities", [0, 1]),
        (["Low", "Medium", "High"], CHARGES, "labels", [0, 0.5, 1]),
        (
            [f"Pass ({n}%)" if n > 20 else f"Fail ({n}%)" for n in range(22)],
            APPROVAL,
            "labels",
            [0] * 21 + [1],
        ),
        ([f"Chance to pass: {n}%" for n in range(29, 51)], APPROVAL, "probabilities", [0] * 21 + [1]),
        (["B", "A", "B"], APPROVAL, "unknown", [0, 1, 0]),
        (
            ["Male, band A", "Female, band A"],
            replace(APPROVAL, categories=["male", "female"]),
            "unknown",
            [0, 0],
        ),
    ],
)
def test_values_are_read_by_their_kind(values, question, kind, levels):
    reading = read(values, question, len(values))
    assert (reading.kind, reading.levels) == (kind, levels)


@given(
    st.lists(st.none() | st.booleans() | st.floats() | st.text(max_size=20), min_size=1, max_size=30),
    st.sampled_from([APPROVAL, CHARGES, HIGH_CHARGES]),
)
def test_anything_is_read_as_a_level_or_as_no_decision(returned, question):
    values = [one_value(each, question) for each in returned]
    levels = read(values, question, len(values)).levels
    assert all(level is None for value, level in zip(values, levels, strict=True) if value is None)
