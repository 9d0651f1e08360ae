from pathlib import Path

import pytest

from codebias_common.tables.missing import says_unknown
from tests.support.logs import SIMPLE, by_group, rows

LOGS = Path(__file__).parents[2] / "cases" / "logs"
UNKNOWN = """
Race Not Available|Ethnicity Not Available|Sex Not Available|Free Form Text Only|No co-applicant
Information not provided by applicant in mail, Internet, or telephone application|Not applicable|<NA>
(Blanks)|Prefer not to say|I prefer not to answer|Prefers not to disclose|prefer_not_to_say
Prefer not say|PNTS|I\u2019d rather not say|Rather not say|Decline to self-identify|Declined to State
Decline To Self Identify|I do not wish to self-identify|I don't wish to answer|I dont want to answer
Chose not to disclose|Undisclosed|Choose not to identify|Non-disclosed|Not Specified|Unspecified
Not stated|Information refused|Don't know|UNK|Race/Ethnicity Unknown|Unknown or not reported
Unknown / Prefer not to say|9 - Unknown|Z Not stated|Unknown (9)|No data|No response|No answer given
None given|None specified|Not on file|(not set)|[missing]|#N/A|#REF!|\\N|N.A.|Unable to determine
Did not answer|Did not provide|Not self-identified|Not known|Missing data|N/A - not asked|Keine Angabe
k.A.|Non renseigné|Prefiero no decirlo|???|***|Declined/Unknown|Wish not to disclose|NotSpecified
preferNotToSay|Not Specified (United Kingdom)|Client doesn't know|Asked but unknown|Can't say|(Leer)|Unkown
-- Select --|Does not apply|Unclassified|#NV|N/A (not applicable)
"""
GROUPS = """
Not Hispanic or Latino|Non-binary|Non-Hispanic|No|None|Other|Not listed|Prefer to self-describe|X|Joint
Other/Unknown|Asian, not specified|Hispanic, race unknown|White - not stated|Two or more races
No religion|Age|I am not a protected veteran|No, I don't have a disability|Not disabled|Nonresident alien
Unmarried|Group 1|A|I do not identify as male or female|Native American|Under 40|2 or more minority races
Not a veteran|Veteran|1|White (Not Hispanic or Latino)|Other (not specified)|Exempt|Member|Left
"""


def test_ways_not_to_answer_are_told_from_answers():
    unknown, groups = (text.strip().replace("\n", "|").split("|") for text in (UNKNOWN, GROUPS))
    assert [text for text in unknown if not says_unknown(text)] == []
    assert [text for text in groups if says_unknown(text)] == []


def test_the_mortgage_datas_missing_race_is_no_reference(audit, run):
    flags = [
        "--group",
        "derived_race",
        "--outcome",
        "action_taken",
        "--favourable",
        "1",
        "--unfavourable",
        "3",
    ]
    found = audit(LOGS / "not-available.csv", *flags)
    ratios = by_group(found["groups"], "impact_ratio")
    assert ratios == {"Black or African American": (pytest.approx(6 / 7),), "White": (1,)}
    result = run(LOGS / "not-available.csv", *flags)
    printed = " ".join(result.stdout.split())
    assert "groups: 'Black or African American', 'White'. Taken as unknown: 'Race Not Available'." in printed
    assert result.exit_code == 0


def values_of(audit, column, values, *flags, outcome="hired"):
    lines = [f"{column};{outcome}", *(f"{value};{each}" for value in values.split("|") for each in "10")]
    (found,) = audit(lines, "--group", column, "--outcome", outcome, "--favourable", "1", *flags)["values"]
    return {group: "|".join(texts) for group, texts in found["groups"].items()}, "|".join(found["unknown"])


@pytest.mark.parametrize(
    ("column", "values", "flags", "groups", "unknown"),
    [
        ("sex", "1|2|9|-9|99", "", ["1", "2"], "-9|9|99"),
        ("sex", "-1|1", "", ["-1", "1"], ""),
        ("applicant_sex", "1|2|3", "", ["1", "2", "3"], ""),
        ("sex", "F|M|X|U|None|0", "", ["F", "M", "X"], "0|None|U"),
        ("religion", "None|Muslim|Hindu", "", ["Hindu", "Muslim", "None"], ""),
        ("sex", "F|Female|Female|woman|M|Non-binary|non_binary", "", ["Female", "M", "Non-binary"], ""),
        ("race", "NA|W|Z", "--known NA --unknown race=z", ["NA", "W"], "Z"),
        ("applicant_age", "<25|25-34|>74|8888|9999", "", ["25-34", "<25", ">74"], "8888|9999"),
        ("age_over_40", "0|1", "", ["0", "1"], ""),
        ("age_group", "1|2|3", "", ["1", "2", "3"], ""),
        ("years_old", "25|50", "", ["40 and over", "under 40"], ""),
        ("stage", "20|50", "", ["20", "50"], ""),
    ],
)
def test_which_values_are_groups(audit, column, values, flags, groups, unknown):
    found, missing = values_of(audit, column, values, *flags.split())
    assert (sorted(found), missing) == (groups, unknown)


@pytest.mark.parametrize(("column", "unknown"), [("applicant_sex", "3|4"), ("applicant_race-1", "6|7")])
def test_the_mortgage_datas_codes(audit, column, unknown):
    assert values_of(audit, column, "1|2|3|4|6|7", outcome="action_taken")[1] == unknown


def test_ages_are_cut_at_forty(audit):
    found = audit(LOGS / "numeric-age.csv", "--group", "age", "--outcome", "hired")
    ratios = by_group(found["groups"], "impact_ratio")
    assert ratios == {"40 and over": (pytest.approx(0.635, abs=5e-4),), "under 40": (1,)}


@pytest.mark.parametrize(
    ("column", "values", "flags", "groups", "unknown"),
    [
        (
            "Age (years)",
            "39,9|40.0|25 years|52 y/o|65+|35-44|0|-1|99|999",
            "",
            {"under 40": "25 years|39,9", "40 and over": "40.0|52 y/o|65+"},
            "-1|0|35-44|99|999",
        ),
        (
            "age",
            "29|30|49|50",
            "--bands 50,30",
            {"under 30": "29", "30 to 49": "30|49", "50 and over": "50"},
            "",
        ),
        (
            "age",
            "<25|25\u201334|35 to 44|>74",
            "--bands 35",
            {"under 35": "25\u201334|<25", "35 and over": "35 to 44|>74"},
            "",
        ),
        (
            "pay",
            "$999|$1,200.50",
            "--bands pay=1000",
            {"under 1000": "$999", "1000 and over": "$1,200.50"},
            "",
        ),
    ],
)
def test_bands(audit, column, values, flags, groups, unknown):
    assert values_of(audit, column, values, *flags.split()) == (groups, unknown)


@pytest.mark.parametrize(
    ("values", "flags", "message"),
    [
        ("25 50 forty", "", "line 4: 'age' is 'forty', which is neither a number nor a range"),
        ("25-34 35-44", "--bands 40", "line 3: 'age' is '35-44', which lies in two bands"),
        ("25 50", "--bands aeg=40", "--bands has 'aeg=40'"),
        ("18 25", "", "fewer than two known groups. Other cut points can be given with --bands"),
    ],
)
def test_ages_that_cannot_be_banded(run, values, flags, message):
    lines = ["age,hired", *(f"{value},yes" for value in values.split())]
    result = run(lines, "--group", "age", "--outcome", "hired", *flags.split())
    assert result.exit_code == 2 and message in result.stderr


def test_a_small_group_is_the_reference_if_no_one_else_was_chosen(audit):
    found = audit(["sex,hired", *rows("f", 0, 1000), *rows("m", 10, 10)], *SIMPLE)
    assert [(each["group"], each["impact_ratio"]) for each in found["alerts"]] == [("f", 0)]


def test_other_numbers_need_bands_or_leave_to_go_without(run, audit):
    lines = ["tenure,hired", *(row for years in range(30) for row in rows(years, 1, 2))]
    flags = "--group", "tenure", "--outcome", "hired"
    assert "holds 30 different numbers. Say where each band starts" in run(lines, *flags).stderr
    assert len(audit(lines, *flags, "--bands", "tenure=")["groups"]) == 30
    assert len(values_of(audit, "age", "25|26|50", "--bands", "")[0]) == 3


def test_dates_of_birth_are_no_groups(run):
    lines = ["dob,hired", *(f"{year}-03-07,yes" for year in range(1960, 1990))]
    assert "'dob' holds dates" in run(lines, "--group", "dob", "--outcome", "hired").stderr
