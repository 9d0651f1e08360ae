import pytest
from hypothesis import given
from hypothesis import strategies as st

from codebias.linter.vocabulary import SPELLINGS, Vocabulary

USUAL = Vocabulary((), {})


@pytest.mark.parametrize(
    ("attribute", "names"),
    [
        ("sex", "Gender, CODE_GENDER, CUST_GNDR_CD, sex_male, isFemale, applicant_sex, personal_status_sex"),
        ("age", "AGE, person_age, Age (years), age_cat_25-45, DAYS_BIRTH, dateOfBirth, AgeOfPolicyHolder"),
        ("race", "race/ethnicity, race_African-American, Ethnic_Code_Text, racepctblack"),
        ("marital_status", "marital.status, MARITALSTATUS_Single, ever_married, MARRIAGE"),
        ("nationality", "native-country, Foreign Worker, citizenship"),
        ("disability", "has_disability, Handcap"),
        ("religion", "Religion"),
        (
            None,
            "page, wage, average, mileage, message, Essex, trace, race_id, vehicle_age, credit_age, agent",
        ),
        (None, "account_age_days, max_age, sex_offender, disabled, colour"),
    ],
)
def test_spellings(attribute, names):
    assert {name: USUAL.of_column(name) for name in names.split(", ")} == dict.fromkeys(
        names.split(", "), attribute
    )


@given(
    st.sampled_from([(name, spelling) for name, text in SPELLINGS.items() for spelling in text.split()]),
    st.sampled_from(["_", "-", ".", " ", ""]),
    st.sampled_from([str.lower, str.upper, str.title]),
)
def test_case_and_separators_make_no_difference(pair, separator, case):
    attribute, spelling = pair
    assert USUAL.of_column(case(spelling.replace("_", separator))) == attribute
