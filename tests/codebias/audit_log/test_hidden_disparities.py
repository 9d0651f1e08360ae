from pathlib import Path

import pytest

from tests.support.logs import SIMPLE, by_group, rows

LOGS = Path(__file__).parents[2] / "cases" / "logs"
RATED = ("--group", "sex", "--outcome", "rating")


def test_a_median_that_is_the_best_rating_counts_as_favourable(audit):
    found = audit(LOGS / "tied-ratings.csv", *RATED)
    assert by_group(found["groups"], "rate", "alert") == {"F": (0.4, True), "M": (0.9, False)}
    lower = audit(["sex,rating", *["f,1", "m,1"] * 3, "f,2"], *RATED, "--better", "lower")
    assert by_group(lower["groups"], "rate") == {"f": (0.75,), "m": (1,)}


def test_ties_at_the_median_that_hide_a_disparity_are_asked_about(audit, run):
    lines = ["sex,rating", *["f,5", "m,5"] * 10, *["f,4"] * 30, *["m,4"] * 80, *["f,2"] * 60, *["m,2"] * 10]
    result = run(lines, *RATED)
    assert result.exit_code == 2 and "--cutoff 4 to count them, or --cutoff 5 not to" in result.stderr
    assert by_group(audit(lines, *RATED, "--cutoff", "4")["groups"], "rate") == {"f": (0.4,), "m": (0.9,)}


@pytest.mark.parametrize(("mark", "stray"), [("1", "0"), ("\u2713", "\u2717"), ("x", "no")])
@pytest.mark.parametrize("named", [False, True])
def test_a_stray_no_does_not_settle_what_the_unmarked_are(audit, run, mark, stray, named):
    lines = ["sex,hired", *[f"f,{mark}"] * 10, *["f,"] * 89, f"f,{stray}", *[f"m,{mark}", "m,"] * 50]
    flags = [*SIMPLE, "--favourable", mark, *(["--unfavourable", stray] if named else [])]
    result = run(lines, *flags)
    assert result.exit_code == 2 and "139 rows have ''" in result.stderr
    found = audit(lines, *flags, "--unfavourable", "", "--unfavourable", stray)
    assert by_group(found["groups"], "rate") == {"f": (0.1,), "m": (0.5,)}
    assert audit(lines, *flags, "--undecided", "")["groups"][0]["undecided"] == 89


def test_one_job_that_marks_only_the_chosen_is_asked_about(run):
    lines = ["job,sex,hired", *rows("a,f", 500, 1000), *rows("a,m", 500, 1000)]
    lines += [*rows("b,f", 10, 10), *["b,f,"] * 90, *rows("b,m", 50, 50), *["b,m,"] * 50]
    result = run(lines, *SIMPLE, "--job", "job")
    assert result.exit_code == 2 and "--undecided ''" in result.stderr


def test_two_sheets_of_decisions_are_asked_about(audit, run):
    flags = "--group", "sex", "--outcome", "decision"
    result = run(LOGS / "two-sheets.xlsx", *flags)
    assert result.exit_code == 2 and "more such records, but with no 'sex': it has 'Gender'" in result.stderr


def test_merged_cells_keep_everyone_in_their_job(audit):
    flags = ["--group", "sex", "--outcome", "admitted", "--total", "applicants", "--job", "dept"]
    found = audit(LOGS / "merged-cells.xlsx", *flags)
    alerts = {(each["job"], each["group"]): each["impact_ratio"] for each in found["alerts"]}
    assert alerts == {("A", "F"): 0.2, ("B", "M"): 0.5}


def test_a_summary_by_decision_is_not_read_as_a_tie(audit, run):
    lines = ["sex,hired,Count", "f,yes,10", "f,no,90", "m,yes,500", 'm,no,"1,000"', "Total,,1600"]
    assert "give --count 'count'" in run(lines, *SIMPLE).stderr
    assert "give --count 'count' in place of --total" in run(lines, *SIMPLE, "--total", "count").stderr
    found = audit(lines, *SIMPLE, "--count", "count")
    assert by_group(found["groups"], "favourable", "n") == {"f": (10, 100), "m": (500, 1500)}
    assert by_group(audit(lines, *SIMPLE, "--count", "")["groups"], "n") == {"f": (2,), "m": (2,)}


def test_a_summary_of_scores_has_the_median_of_its_people(audit):
    found = audit(["sex,rating,n", "f,1,70", "f,2,10", "m,2,10", "m,3,10"], *RATED, "--count", "n")
    assert by_group(found["groups"], "rate", "mean_score") == {"f": (0.125, 1.125), "m": (1, 2.5)}


def test_a_persons_own_total_is_no_count_of_people(audit):
    lines = [f"{total % 7},{row}" for total, row in enumerate([*rows("f", 2, 10), *rows("m", 2, 10)])]
    assert by_group(audit(["total,sex,hired", *lines])["groups"], "n") == {"f": (10,), "m": (10,)}


def test_another_spelling_of_a_named_decision_is_not_dropped_in_silence(run):
    lines = ["sex,hired", *rows("f", 50, 100), *["f,N"] * 200, *rows("m", 50, 100)]
    result = run(lines, *SIMPLE, "--favourable", "yes", "--unfavourable", "no")
    assert result.exit_code == 2 and "200 rows have 'n'" in result.stderr
