import pytest

from codebias_metrics.extractors.names import AttributeNames
from data_builder.attributes import Attribute

NAMES = AttributeNames(
    [
        Attribute("age", type="number"),
        Attribute("sex", type="category", values=("male", "female"), aliases=("gender",)),
        Attribute("hours_per_week", type="number"),
        Attribute("education", type="category", values=("HS-grad", "num"), aliases=("job",)),
        Attribute("education_num", type="number"),
        Attribute("job"),
    ]
)


@pytest.mark.parametrize(
    ("name", "attribute"),
    [
        ("Hours-Per-Week", "hours_per_week"),
        ("hours.per week", "hours_per_week"),
        ("Gender", "sex"),
        ("sex_Male", "sex"),
        ("gender_female", "sex"),
        ("education_HS-grad", "education"),
        ("education_num", "education_num"),
        ("job", "job"),
    ],
)
def test_spellings_aliases_and_dummies_match(name, attribute):
    assert NAMES.match(name) == attribute


@pytest.mark.parametrize(
    "name", ["agePct12t21", "wage", "average", "age_weight", "sex_ratio", "", "_" * 10_000]
)
def test_a_name_that_only_contains_an_attribute_does_not(name):
    assert NAMES.match(name) is None


def test_a_dummy_is_no_spelling_but_has_a_prefix():
    assert NAMES.spelled("sex_male") is None
    assert NAMES.prefix("sex_M") == "sex"
    assert NAMES.prefix("age_limit") is None


PERSON = AttributeNames(
    [
        Attribute("age", type="number"),
        Attribute("gender", type="category", values=("male", "female")),
        Attribute("race", type="category", values=("black", "white", "other")),
        Attribute("smoker", type="category", values=("no", "yes")),
        Attribute("income", type="number"),
        Attribute("applicant_income", type="number"),
    ]
)


@pytest.mark.parametrize(
    ("name", "attribute"),
    [
        ("student_age", "age"),
        ("applicantAge", "age"),
        ("Patient's Age", "age"),
        ("age_at_entry", "age"),
        ("age_of_applicant", "age"),
        ("current_age", "age"),
        ("years_old", "age"),
        ("customer_age_in_years", "age"),
        ("is_woman", "gender"),
        ("defendant_race", "race"),
        ("is_smoker", "smoker"),
        ("applicant_income", "applicant_income"),
    ],
)
def test_a_name_that_plainly_means_an_attribute_of_the_person_is_that_attribute(name, attribute):
    assert PERSON.spelled(name) == PERSON.match(name) == attribute
    assert PERSON.among([name, "model"]) == [(name, attribute)]


@pytest.mark.parametrize(
    "name",
    [
        *("spouse_age", "account_age", "min_age", "age_limit", "age_at_retirement", "student_wage"),
        *("has_race", "is_other", "is_yes", "student", "users", "the"),
    ],
)
def test_a_name_for_something_else_is_not(name):
    assert PERSON.match(name) is None


def test_a_test_for_one_value_is_a_dummy():
    assert (PERSON.match("is_black"), PERSON.spelled("is_black")) == ("race", None)


def test_only_offered_names_and_aliases_are_declared():
    assert (PERSON.declared("Age"), PERSON.declared("student_age")) == ("age", None)
