from pathlib import Path

import pytest

from tests.support.logs import SIMPLE, by_group, rows, workbook

LOGS = Path(__file__).parents[2] / "cases" / "logs"
COUNTED = (*SIMPLE, "--total", "n")
SUMMARIES = {
    "subtotals": "A,F,10,100|A,M,50,100|A Total,,60,200|B,F,80,100|B,M,0,50|B Total,,80,150"
    "|Grand Total,,140,350",
    "margins": "A,F,10,100|A,M,50,100|A,All,60,200|B,F,80,100|B,M,-,50|B,All,80,150"
    "|All,F,90,200|All,M,50,150",
    "outline": "A,F,10,100|,M,50,100|,Subtotal,60,200|B,F,80,100|,M,,50|,Subtotal,80,150",
    "headings": "A,,,|,F,10,100|,M,50,100|B,,,|,F,80,100|,M,0,50",
    "bare sums": "A,,60,200|,F,10,100|,M,50,100|B,,80,150|,F,80,100|,M,0,50|,,140,350",
    "totals first": "Total,F,90,200|Total,M,50,150|A,F,10,100|A,M,50,100|B,F,80,100|B,M,0,50||Source: HR",
    "totals by any name": "A,F,10,100|A,M,50,100|A,Persons,60,200|B,F,80,100|B,M,0,50|B,Persons,80,150",
    "ditto marks": "A,F,10,100|\u3003,M,50,100|B,F,80,100|ditto,M,0,50",
    "rollup": "A,F,10,100|A,M,50,100|A,NULL,60,200|B,F,80,100|B,M,0,50|B,NULL,80,150|NULL,NULL,140,350",
    "percentages": "A,F,10%,100|A,M,50 %,100|B,F,80.0%,100|B,M,0%,50",
}


@pytest.mark.parametrize("layout", SUMMARIES)
def test_a_summary_counts_everyone_once(audit, layout):
    lines = ["dept,sex,hired,n", *SUMMARIES[layout].split("|")]
    found = audit(lines, *COUNTED)
    assert by_group(found["groups"], "favourable", "n") == {"F": (90, 200), "M": (50, 150)}
    assert not any(each["n"] for each in found["unknown"])
    jobs = audit(lines, *COUNTED, "--job", "dept")["jobs"]
    assert [(each["job"], each["rate"]) for each in jobs] == [("A", 0.1), ("A", 0.5), ("B", 0.8), ("B", 0)]


def test_an_empty_group_in_a_summary_stays_unknown(audit):
    lines = ["dept,sex,hired,n", "A,F,1,10", "A,M,5,10", "A,,2,3", "B,F,1,10", "B,M,5,10", "B,,1,4"]
    assert [each["n"] for each in audit(lines, *COUNTED)["unknown"]] == [7]


def test_a_summary_with_only_margins_is_read_for_each_attribute(audit):
    lines = ["sex,race,hired,n", "F,All,1,10", "M,All,5,10", "All,Black,2,10", "All,White,4,10"]
    assert by_group(audit(lines, *COUNTED)["groups"], "n") == {"F": (10,), "M": (10,)}


def test_subtotals_among_people_are_left_out_and_a_job_named_total_is_not(audit):
    lines = ["job,sex,hired", *rows("Total Rewards,F", 1, 2), "Total Rewards,F Count,2", *rows("IT,M", 1, 2)]
    found = audit([*lines, "IT Total,,1", "Grand Total,,2"], *SIMPLE, "--job", "job")
    assert [(each["job"], each["n"]) for each in found["jobs"]] == [("IT", 2), ("Total Rewards", 2)]
    assert "line 4 ('F Count'), line 7 ('IT Total'), line 8 ('Grand Total')" in found["warnings"][0]


def test_a_pivot_table(audit, run, tmp_path):
    top = [["Count of ID", "Column Labels"], ["Row Labels", "Hired", "Rejected", "Grand Total"]]
    body = [["F", None, 9, 9], ["M", 5, 5, 10], ["(blank)", 1, None, 1], ["Grand Total", 6, 14, 20]]
    flags = "--group", "Row Labels", "--outcome", "Hired", "--total", "Grand Total"
    found = audit(workbook(tmp_path, Pivot=[[], *top, *body]), *flags)
    assert (found["sheet"], by_group(found["groups"], "rate")) == ("Pivot", {"F": (0,), "M": (0.5,)})
    assert "Tabular Form" in run(workbook(tmp_path, Pivot=[*top, *body[:2], *body]), *flags).stderr


def test_a_column_of_rates_is_not_taken_for_counts(audit):
    flags = "--group", "sex", "--outcome", "hire rate", "--total", "n"
    for cells in ("10", "50"), ("0,1", "0,5"):
        found = audit(["sex;hire rate;n", f"F;{cells[0]};1.200", f"M;{cells[1]};200"], *flags)
        assert by_group(found["groups"], "favourable", "n") == {"F": (120, 1200), "M": (100, 200)}


def test_nested_fields_are_named_with_dots(audit, run):
    flags = "--group", "group", "--favourable", "true", "--outcome"
    found = audit(LOGS / "nested.jsonl", *flags, "decision.advance")
    assert [each["impact_ratio"] for each in found["alerts"]] == [0.5]
    assert "Did you mean 'decision.advance'?" in run(LOGS / "nested.jsonl", *flags, "advance").stderr


def test_excels_own_csv(audit):
    found = audit(LOGS / "windows-1252.csv", "--group", "name", "--outcome", "decision")
    assert "José" in found["values"][0]["groups"]


def test_an_empty_count_is_not_nobody_where_nobody_is_written_out(run):
    assert "line 3: 'hired' is ''" in run(["sex,hired,n", "F,0,9", "M,,9"], *COUNTED).stderr
    assert "line 3: 'hired' is '-'" in run(["sex,hired,n", "F,0,9", "M,-,9"], *COUNTED).stderr


def test_the_title_of_a_second_table_is_no_group(audit):
    lines = ["Sales,,", "sex,hired,n", "F,1,9", "M,5,9", ",,", "IT,,", "sex,hired,n", "F,5,9", "M,5,9"]
    assert by_group(audit(lines, *COUNTED)["groups"], "n") == {"F": (18,), "M": (18,)}


def test_people_whose_group_is_empty_now_and_then_stay_unknown(audit):
    found = audit(["sex,hired", *["F,yes", ",no", "M,no", ",yes"] * 3])
    assert [each["n"] for each in found["unknown"]] == [6]


def test_people_with_no_mark_are_neither_notes_nor_lost_under_a_merged_cell(audit, tmp_path):
    flags = *SIMPLE, "--favourable", "x", "--unfavourable", ""
    merged = workbook(tmp_path, ["A2:A3", "A4:A6"], log=[["sex", "hired"], ["M", "x"], [], ["F"]])
    for log in merged, ["sex,hired", "M,x", "M,", "", "F,", "F,", "F,"]:
        assert by_group(audit(log, *flags)["groups"], "favourable", "n") == {"F": (0, 3), "M": (1, 2)}


def test_a_summary_as_pandas_writes_it(audit):
    lines = [",,x,x", ",,hired,n", "dept,sex,,", "A,F,1,9", "A,M,5,9", "University total,F,1,9"]
    assert by_group(audit(lines, *COUNTED)["groups"], "n") == {"F": (9,), "M": (9,)}


def test_ratings_with_their_names(audit):
    lines = ["id,sex,rating", "N/A,F,3 - Meets", "N/A,F,Not rated", "1,M,5 (Outstanding)"]
    found = audit(lines, "--group", "sex", "--outcome", "rating")
    assert by_group(found["groups"], "mean_score", "undecided") == {"F": (3, 1), "M": (5, 0)}


@pytest.mark.parametrize("label", ["University", ""])
def test_a_job_that_adds_up_the_others_is_their_total(audit, label):
    lines = ["dept,sex,hired,n", "A,F,10,100", "A,M,50,100", "B,F,80,100", "B,M,0,50"]
    lines += [f"{label},F,90,200", f"{label},M,50,150"]
    flags = *COUNTED, "--job", "dept"
    assert by_group(audit(lines, *flags)["groups"], "n") == {"F": (200,), "M": (150,)}
    assert by_group(audit(lines, *flags, "--known", label)["groups"], "n") == {"F": (400,), "M": (300,)}


def test_a_group_as_large_as_two_others_with_its_rate_is_no_total(audit):
    assert len(audit(["sex,hired,n", "M,100,200", "F,50,100", "X,50,100"], *COUNTED)["groups"]) == 3


def test_a_sum_below_the_marks_and_rows_that_stop_at_their_last_mark(audit):
    lines = ["id,sex,hired", "1,F,1", "2,F", "3,F", "4,F", "5,M,1", "6,M", ",,12"]
    found = audit(lines, *SIMPLE, "--unfavourable", "")
    assert by_group(found["groups"], "favourable", "n") == {"F": (1, 4), "M": (1, 2)}
    assert "from line 8: '12'" in found["warnings"][0]


def test_a_sheet_that_lists_the_jobs_is_no_rival(audit, tmp_path):
    log = [["dept", "sex", "hired"], ["A", "F", "yes"], ["A", "M", "no"]]
    path = workbook(tmp_path, Log=log, Jobs=[["dept", "head"], *([f"D{n}", "x"] for n in range(12))])
    assert "'Log' was read, and not 'Jobs'" in audit(path, *SIMPLE, "--job", "dept")["warnings"][0]
