import json

import pandas as pd
import pytest
from click.testing import CliRunner

from codebias.cli import main
from tests.support.logs import SIMPLE, by_group, rows

# Bickel, Hammel and O'Connell (1975): applicants and admitted, men and then women.
BERKELEY = {
    "A": (825, 512, 108, 89),
    "B": (560, 353, 25, 17),
    "C": (325, 120, 593, 202),
    "D": (417, 138, 375, 131),
    "E": (191, 53, 393, 94),
    "F": (373, 22, 341, 24),
}


@pytest.mark.parametrize("counted", [False, True])
def test_berkeley_and_its_reversal(audit, counted):
    cells = [(f"{job},male", *each[:2]) for job, each in BERKELEY.items()]
    cells += [(f"{job},female", *each[2:]) for job, each in BERKELEY.items()]
    if counted:
        lines = ["dept,sex,n,admitted", *(",".join(map(str, cell)) for cell in cells)]
    else:
        lines = ["dept,sex,admitted", *(row for group, n, k in cells for row in rows(group, k, n))]
    flags = "--group", "sex", "--outcome", "admitted", "--job", "dept", *("--total", "n") * counted
    found = audit(lines, *flags)
    women, men = found["groups"]
    assert (women["favourable"], women["n"], men["favourable"], men["n"]) == (557, 1835, 1198, 2691)
    ratio = women["impact_ratio"], women["low"], women["high"]
    assert ratio == pytest.approx((0.681830, 0.628349, 0.739021), abs=1e-6)
    assert (women["verdict"], men["verdict"], men["impact_ratio"]) == ("exceeds_tolerance", None, 1)
    (pooled,) = found["pooled"]
    assert pooled["pooled_ratio"] == pytest.approx(1.058307, abs=1e-6) and pooled["reverses"]
    alerts = [(each["job"], each["group"], each["severity"]) for each in found["alerts"]]
    assert alerts == [(None, "female", "high"), ("A", "male", "high")]


def test_exactly_four_fifths_is_no_breach(audit):
    found = audit(["sex,hired", *rows("f", 4, 6), *rows("m", 5, 6)])
    assert (found["groups"][0]["impact_ratio"], found["alerts"], found["verdict"]) == (
        0.8,
        [],
        "inconclusive",
    )


def test_a_breach_that_may_be_chance_alerts_unless_told_not_to(audit, run):
    lines = ["sex,hired", *rows("f", 3, 6), *rows("m", 5, 6)]
    assert [each["verdict"] for each in audit(lines)["alerts"]] == ["inconclusive"]
    assert "may be chance" in run(lines, *SIMPLE).stdout
    assert not audit(lines, *SIMPLE, "--alert-on", "interval")["alerts"]
    assert not audit(lines, *SIMPLE, "--min-ratio", "0.6")["alerts"]


@pytest.mark.parametrize(("favourable", "verdict"), [(3, "exceeds_tolerance"), (5, "within_tolerance")])
def test_the_sample_that_is_said_to_be_needed_settles_it(audit, favourable, verdict):
    def first(times):
        lines = ["sex,hired", *rows("f", favourable * times, 10 * times), *rows("m", 6 * times, 11 * times)]
        return audit(lines)["groups"][0]

    times = -(-first(1)["needed_n"] // 10)
    assert (first(times - 1)["verdict"], first(times)["verdict"]) == ("inconclusive", verdict)


@pytest.mark.parametrize(
    "lines",
    [rows("f", 0, 300) + rows("m", 0, 300), rows("f", 300, 300) + rows("m", 300, 300), rows("f", 9, 30)],
)
def test_an_audit_that_compares_nothing_does_not_pass(audit, run, lines):
    result = run(["sex,hired", *lines], *SIMPLE, "--favourable", "yes")
    assert result.exit_code == 2 and "could not be compared" in result.stderr
    assert "No alert" not in result.stdout
    found = audit(["sex,hired", *lines], *SIMPLE, "--favourable", "yes")
    assert (found["verdict"], found["alerts"]) == ("inconclusive", [])


def test_a_file_as_people_save_it(audit):
    lines = [
        "\ufeffHiring 2024",
        "",
        "SEX;Hired ",
        "Female;YES",
        "female ;No",
        "FEMALE;no.",
        "Female;Y",
        "Male;1.0",
    ]
    assert by_group(audit(lines)["groups"], "favourable", "n") == {"Female": (2, 4), "Male": (1, 1)}


def test_excel_and_json_lines_give_what_csv_gives(tmp_path):
    days = pd.to_datetime(["2024-01-31 23:00", "2024-02-01 00:00"] * 2)
    table = pd.DataFrame({"sex": list("ffmm"), "hired": [True, False, True, True], "date": days})
    table.to_csv(tmp_path / "log.csv")
    table.to_excel(tmp_path / "log.xlsx", startrow=2)
    table.to_json(tmp_path / "log.jsonl", orient="records", lines=True, date_format="iso")
    for path in tmp_path.iterdir():
        flags = *SIMPLE, "--window", "month", "--format", "json"
        found = json.loads(CliRunner().invoke(main, ["audit", "log", str(path), *flags]).stdout)
        assert [each["rate"] for each in found["windows"]] == [1, 1, 0, 1]


def test_unknown_groups_and_open_decisions_are_counted_apart(audit):
    lines = [
        "sex,hired",
        *rows("f", 1, 2),
        *rows("m", 1, 2),
        "f,",
        "f,Pending",
        "x,",
        ",no",
        "Prefer not to say,yes",
    ]
    found = audit(lines)
    expected = {"f": (2, 2, 1), "m": (2, 0, 1), "x": (0, 1, None)}
    assert by_group(found["groups"], "n", "undecided", "impact_ratio") == expected
    assert [(each["n"], each["rate"]) for each in found["unknown"]] == [(2, 0.5)]
    assert "'Prefer not to say'" in found["warnings"][0]


def test_a_small_group_is_shown_and_alerts_only_beyond_chance(audit):
    large = ["sex,hired", *rows("f", 1000, 2000), *rows("m", 1000, 2000)]
    found = audit([*large, *rows("x", 1, 1), *rows("y", 0, 2), *rows("z", 2, 60)])
    assert by_group(found["groups"], "small", "impact_ratio", "alert") == {
        **dict.fromkeys("fm", (False, 1, False)),
        "x": (True, 2, False),
        "y": (True, 0, False),
        "z": (True, 1 / 15, True),
    }


def test_an_intersection_can_breach_where_no_attribute_does(audit):
    lines = [
        "sex,race,hired",
        *rows("f,a", 2, 10),
        *rows("f,b", 8, 10),
        *rows("m,a", 8, 10),
        *rows("m,b", 2, 10),
    ]
    found = audit([*lines, "f,,"], *SIMPLE, "--group", "race")
    assert [each["group"] for each in found["alerts"]] == ["f / a", "m / b"]
    assert [each["attribute"] for each in found["unknown"]] == ["race", "sex / race"]


def test_one_window_alerts_where_the_whole_log_does_not(audit):
    lines = [
        "date,job,sex,hired",
        ",,f,yes",
        *rows("2024-01-31,a,f", 90, 100),
        *rows("2024-01-31,a,m", 90, 100),
    ]
    lines += [*rows("2024-02-01,a,f", 1, 10), *rows("2024-02-01,a,m", 9, 10)]
    found = audit(lines, *SIMPLE, "--date", "date", "--job", "job")
    assert [(each["job"], each["window"]) for each in found["alerts"]] == [
        (None, "2024-02"),
        ("a", "2024-02"),
    ]
    assert {each["job"] for each in found["jobs"]} == {"(unknown)", "a"}
    assert "no window: 1." in found["warnings"][0]


@pytest.mark.parametrize(
    ("flags", "rates"),
    [((), (0, 2 / 3)), (("--better", "lower"), (2 / 3, 0)), (("--cutoff", "5"), (1 / 3, 1))],
)
def test_scores_are_rated_against_the_median_or_a_cutoff(audit, flags, rates):
    lines = ["sex,score", "f,1", "f,3", "f,5", "f,n/a", "m,5", "m,7", "m,9"]
    found = audit(lines, "--group", "sex", "--outcome", "score", *flags)
    expected = {"f": (rates[0], 3, 1), "m": (rates[1], 7, 0)}
    assert by_group(found["groups"], "rate", "mean_score", "undecided") == expected


@pytest.mark.parametrize(
    ("values", "flags", "counts"),
    [
        ("Hired Rejected withdrawn", "", (1, 2)),
        ("1 3 4", "--favourable 1 --favourable 2 --unfavourable 3 --unfavourable 7", (1, 2)),
        ("hired waitlist", "--unfavourable waitlist", (1, 2)),
        ("A B B", "--favourable a", (1, 3)),
        ("0 1 1", "--favourable 0", (1, 3)),
        ("offer hired rejected", "--favourable offer --favourable hired", (2, 3)),
        ("hired rejected waitlist", "--favourable hired --unfavourable rejected", (1, 2)),
    ],
)
def test_which_decisions_are_favourable(audit, values, flags, counts):
    lines = ["sex,status", *(f"f,{value}" for value in values.split())]
    found = audit(lines, "--group", "sex", "--outcome", "status", *flags.split())
    assert by_group(found["groups"], "favourable", "n") == {"f": counts}


@pytest.mark.parametrize(
    ("column", "values", "flags", "message"),
    [
        ("decision", "A B", "", "ambiguous: its values are 'a', 'b'. Say which"),
        ("rejected", "yes no", "", "Say which is favourable"),
        ("not_hired", "1 0", "", "Say which is favourable"),
        ("x", "1 0", "", "Say which is favourable"),
        ("admitted", "512 89 353", "", "--total COLUMN for counts"),
        ("riskScore", "1 2", "", "a high score may be good or bad"),
        ("score", "1 high", "", "line 3: 'score' is 'high', which is not a number"),
        ("hired", "yes no maybe", "--favourable yes", "'maybe' may be favourable, unfavourable or no"),
        ("hired", "yes y", "--favourable yes", "'y' may be favourable"),
        ("hired", "yes no", "--favourable yse", "is never 'yse'; its values are 'no', 'yes'"),
        ("hired", "a b c", "--favourable a --unfavourable b --unfavourable cc", "is never 'cc'"),
        ("hired", "pending pending", "", "no row has a decision"),
        ("hired", "yes no", "--favourable yes --cutoff 1", "Give the options of one"),
        ("hired", "1 2.5", "--total n", "line 3: 'hired' is '2.5', which is not a count"),
        ("hired", "1 11", "--total n", "which is more than its 'n'"),
        ("hired", "yes no", "--id n", "line 3: 'n' is '10', as on line 2"),
        ("hired", "yes no", "--job SEX", "given twice"),
    ],
)
def test_a_doubtful_outcome_is_never_guessed(run, column, values, flags, message):
    lines = [f"n,sex,{column}", *(f"10,f,{value}" for value in values.split())]
    result = run(lines, "--group", "sex", "--outcome", column, *flags.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_repeated_id_is_refused_unless_allowed(run, audit):
    lines = ["ID,sex,hired", "7,f,yes", ",f,no", ",f,no", "7,f,yes"]
    assert "line 5: 'id' is '7', as on line 2" in run(lines, *SIMPLE).stderr
    assert audit(lines, *SIMPLE, "--allow-repeats")["groups"][0]["n"] == 4


def dated(dates):
    return ["date;sex;hired", *(f"{date};f;yes" for date in dates.split("|"))]


@pytest.mark.parametrize(
    ("dates", "flags", "windows"),
    [
        ("01/02/2024|31.03.2024", "", "2024-02 2024-03"),
        ("1/2/2024 9:30 PM|3/31/2024", "", "2024-01 2024-03"),
        ("01/02/2024", "--date-order mdy", "2024-01"),
        (
            "2024-01-31T23:30:00-05:00|20240201|3 Mar 2024|April 5, 2024",
            "",
            "2024-01 2024-02 2024-03 2024-04",
        ),
        (
            "5 Sept 2024|March 5th, 2024|Jan-24|Tuesday, 2nd of April 2024",
            "",
            "2024-01 2024-03 2024-04 2024-09",
        ),
        ("05JAN2024:10:00:00|Tue Mar  5 10:00:00 UTC 2024|5-Feb-24 9am", "", "2024-01 2024-02 2024-03"),
        ("5. März 2024|1er août 2024|5 de enero de 2024|2024年2月5日", "", "2024-01 2024-02 2024-03 2024-08"),
        ("05OCT2024|20240105T103000Z", "", "2024-01 2024-10"),
        ("15/01/24|16/02/24|0000-00-00|TBD", "", "2024-01 2024-02"),
        ("24/01/15|24/02/16", "", "2024-01 2024-02"),
        ("45322.9|1709251200|1711929600000|202405", "", "2024-01 2024-03 2024-04 2024-05"),
        ("Q1 2024|2024Q2|2024-07-01", "", "2024-Q1 2024-Q2 2024-Q3"),
        ("Q1-24|2Q24|20240905123000|3:04 PM 12/25/2024|pending", "", "2024-Q1 2024-Q2 2024-Q3 2024-Q4"),
        ("2023|2024", "", "2023 2024"),
        ("2024-12-30", "--window week", "2025-W01"),
        ("2024-03-31|2024/04/01", "--window quarter", "2024-Q1 2024-Q2"),
    ],
)
def test_dates(audit, dates, flags, windows):
    found = audit(dated(dates), *SIMPLE, "--date", "date", *flags.split())
    assert [each["window"] for each in found["windows"]] == windows.split()


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (
            "01/01/2024|01/02/2024",
            "line 3: 'date' is '01/02/2024', which is ambiguous: 2024-02-01 or 2024-01-02",
        ),
        ("31/01/2024|01/31/2024", "the other way round"),
        (
            "|".join(f"2024-0{day}-01|{20 + day}/01/2024" for day in range(2, 6)),
            "has probably swapped the day and the month",
        ),
        ("2024-02-30", "which is not a date"),
        ("453", "which is a number"),
        ("Jan-03|Jan-24", "a day with no year"),
        ("24-Jan", "which is not a date"),
        ("15/01/24", "which is ambiguous"),
        ("n/a", "no row has a date"),
    ],
)
def test_a_doubtful_date_is_never_guessed(run, dates, message):
    result = run(dated(dates), *SIMPLE, "--date", "date")
    assert result.exit_code == 2 and message in result.stderr


def test_a_label_cannot_steer_the_terminal_and_an_initial_is_pointed_out(run):
    result = run(["sex,hired", "\x1b[31mred,yes", "F,yes", "Female,yes"], *SIMPLE)
    assert "?[31mred" in result.stdout and "\x1b" not in result.output
    assert "'F' and 'Female' count as two groups" in result.stderr


def test_a_way_not_to_answer_is_never_the_reference(audit):
    silent = ["I don\u2019t wish to answer", "I do not want to answer", "Not Declared", "Opt-out", "(blank)"]
    silent += ["Did not self-identify", "NOT_APPLICABLE", "Undeclared", "Unknown/Declined"]
    lines = [row for group in ("f", "None", "Other/Unknown") for row in rows(group, 1, 2)]
    found = audit(["sex,hired", *lines, *(f"{text},yes" for text in silent)])
    assert by_group(found["groups"], "impact_ratio") == {"f": (1,), "None": (1,), "Other/Unknown": (1,)}
    assert found["unknown"][0]["n"] == len(silent)


@pytest.mark.parametrize("unmarked", ["", "-", "None"])
def test_a_column_that_marks_only_the_chosen_is_not_read_as_parity(run, audit, unmarked):
    lines = ["sex,hired", "f,x", f"f,{unmarked}", "m,x", "m,x"]
    flags = *SIMPLE, "--favourable", "x"
    result = run(lines, *flags)
    assert result.exit_code == 2 and f"--unfavourable {unmarked.lower()!r}" in result.stderr
    assert by_group(audit(lines, *flags, "--unfavourable", unmarked)["groups"], "rate")["f"] == (0.5,)


def test_months_and_weekdays(run, audit):
    dates = ["2024-02", "02/2024", "Feb 2024", "February 2024", '"Monday, February 12, 2024"']
    lines = ["sex,hired,date", *(f"f,yes,{date}" for date in dates)]
    found = audit(lines, *SIMPLE, "--window", "month")
    assert by_group(found["windows"], "window", "n") == {"f": ("2024-02", 5)}
    assert "line 2: 'date' is '2024-02', which has no day" in run(lines, *SIMPLE, "--window", "week").stderr
    assert "is a number" in run([*lines, "f,no,2024.1"], *SIMPLE, "--window", "month").stderr


def test_those_left_pending_for_good_are_asked_about(run, audit):
    lines = ["sex,hired", "f,no", *["f,yes"] * 10, *["f,pending"] * 90, *["m,yes", "m,pending"] * 50]
    assert "140 rows have 'pending'" in run(lines, *SIMPLE).stderr
    assert not audit(lines, *SIMPLE, "--undecided", "pending")["alerts"]


def test_a_few_empty_outcomes_where_few_are_chosen_need_no_question(audit):
    found = audit(["sex,hired", *rows("f", 5, 1000), *rows("m", 5, 1000), *["f,", "m,"] * 40])
    assert by_group(found["groups"], "n", "undecided") == {"f": (1000, 40), "m": (1000, 40)}


def test_in_a_small_log_many_ties_at_the_median_are_asked_about(run):
    lines = ["sex,rating", "f,5", "m,5", *["f,4"] * 8, *["f,3"] * 12, *["m,4"] * 16, *["m,3"] * 4]
    assert "Give --cutoff 4" in run(lines, "--group", "sex", "--outcome", "rating").stderr


def test_a_job_in_which_nothing_was_compared_is_named(audit):
    lines = ["job,sex,hired", *rows("a,f", 1, 2), *rows("a,m", 1, 2), *rows("b,f", 0, 2), *rows("b,m", 0, 2)]
    assert "Nothing could be compared in 'b':" in audit(lines, *SIMPLE, "--job", "job")["warnings"][0]
