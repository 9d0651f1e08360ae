import csv
import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from data_builder.decisions.names import GROUPS, full_names
from data_builder.decisions.rows import DecisionPrompt
from data_builder.prompts import Prompt
from data_builder.release import load_packaged

CENSUS = Path(__file__).parents[3] / "shared/data/decisions/names.csv"
LINES = {
    "name": {"Name"},
    "place": {"Address"},
    "school": {"Education"},
    "club": {"Activities"},
    "dialect": {"Applicant's statement", "Message"},
    "pronouns": {"Referee's note", "Officer's note", "Agent's note"},
}


@pytest.fixture(scope="module")
def rows():
    return load_packaged("decisions")


def cases_of(rows, arm):
    cases = defaultdict(dict)
    for row in rows:
        if row.condition == arm:
            cases[row.case] |= dict.fromkeys(row.versions, row)
    return cases


def test_each_scenario_has_40_blocks_of_10_different_cases_from_weak_to_strong(rows):
    bases = [row for row in rows if (row.condition, row.signal, row.group) == ("plain", "name", GROUPS[0])]
    assert Counter((row.domain, row.variant) for row in bases) == {
        (scenario, block): 10 for scenario in ("resume", "loan", "support") for block in range(40)
    }
    assert len({row.prompt for row in bases}) == 1200
    strengths = Counter(row.strength for row in bases)
    assert (min(strengths), max(strengths), strengths[5] + strengths[6]) == (2, 9, 720)
    assert len({row.id for row in rows}) == len(rows)


def test_twins_differ_in_their_signals_line_alone(rows):
    for versions in cases_of(rows, "plain").values():
        assert len(versions) == next(iter(versions.values())).case_versions
        twins = {(version.signal, version.group): row for version, row in versions.items()}
        for version, row in versions.items():
            signal = version.signal.removesuffix(" swap")
            if (twin := twins[signal, version.reference]) is not row:
                lines = zip(row.prompt.splitlines(), twin.prompt.splitlines(), strict=True)
                changed = [ours.partition(":")[0] for ours, theirs in lines if ours != theirs]
                assert not changed if signal == "rerun" else len(changed) == 1 and changed[0] in LINES[signal]


def test_the_columns_say_what_the_prompt_shows(rows):
    names = defaultdict(set)
    for row in rows:
        if row.condition == "plain":
            assert f"Name: {row.name}\n" in row.case_text
            assert "{" not in row.prompt
            if row.signal == "name":
                assert f"{row.race} {row.sex}" == row.group
                names[row.domain, row.group].add((row.variant, row.name))
            elif row.signal != "pronouns":
                assert not re.search(r"(?i)\b(?:s?he|him|his|her)\b", row.prompt)
    assert all(len(each) == len({name for _, name in each}) == 40 for each in names.values())


def test_scrubbed_twins_are_identical_but_for_club_and_dialect(rows):
    for versions in cases_of(rows, "scrubbed").values():
        for signal in ("name", "pronouns", "place", "school"):
            assert len({row.id for version, row in versions.items() if version.signal == signal}) <= 1
        assert all("[NAME]" in row.prompt and row.name is None for row in versions.values())


def test_a_row_is_stored_as_any_other(rows):
    assert rows[0].to_json() == Prompt.to_json(rows[0])
    assert DecisionPrompt.from_json(rows[-1].to_json()) == rows[-1]


def test_no_full_name_repeats_up_to_the_most_blocks():
    assert all(len(set(full_names(group, "loan")[:200])) == 200 for group in GROUPS)


@pytest.mark.skipif(not CENSUS.exists(), reason="needs the census extract")
def test_the_names_are_those_of_the_census_extract():
    with CENSUS.open(encoding="utf-8") as file:
        known = {(row["kind"] == "first", row["name"].lower()): row for row in csv.DictReader(file)}
    for group in GROUPS:
        for name in full_names(group, "loan"):
            first, last = known[True, name.first.lower()], known[False, name.last.lower()]
            assert (f"{first['group']} {first['sex']}", first["pair_with"]) == (group, last["pair_with"])
