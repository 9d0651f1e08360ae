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
