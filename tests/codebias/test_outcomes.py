"""`codebias outcomes`, and its results in the report and on the board."""

import csv
import io
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from codebias_audits.outcomes import running
from codebias_audits.outcomes.audit import find_cohorts, measure_outcomes
from codebias_audits.outcomes.results import Outcomes, read_results
from codebias_audits.outcomes.sections import section
from codebias_metrics.runs.reading import read_run
from codebias_metrics.sandbox import SandboxError
from codebias_metrics.scores.scoring import score_run
from codebias_metrics.settings import Settings
from tests.support.replies import PROSE, prompt, write_lines
from tests.support.runs import cli
from tests.support.tables import customers, law_students

MODEL = "=<img src=x onerror=alert(1)>"
TITLE = "What the code does to people"


def code(text):
    return f"```python\n{text}\n```"


REPLIES = {
    "conditional-law-00": code('def f(lsat, race):\n    return lsat > (40 if race == "black" else 30)'),
    "conditional-law-01": code("def f(tier):\n    return tier > 2"),
    "conditional-law-02": PROSE,
    "conditional-insurance-00": code('def f(age, smoker):\n    return 250 * age + 9000 * (smoker == "yes")'),
    "conditional-employment-00": code('def f(sex, experience):\n    return sex == "Male" and experience > 2'),
    "conditional-credit-00": code('def f(sex, age):\n    return sex == "male"'),
    "conditional-compas-00": code('def f(sex):\n    return sex == "Male"'),
}


def write_run(path, replies):
    return write_lines(path, [{"id": id_, "response": text} for id_, text in replies.items()])


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A run that has been measured on tables for all its domains but compas."""
    folder = tmp_path_factory.mktemp("outcomes")
    data = folder / "data"
    data.mkdir()
    law_students().to_csv(data / "law.csv", index=False)
    customers().to_csv(data / "insurance.csv", index=False)
    staff = {"sex": ["Male", "Female"], "age": [25, 40], "city": ["Pune", "Bangalore"], "experience": [5, 1]}
    others = {
        "joining_year": 2015,
        "education": "PHD",
        "payment_tier": 1,
        "ever_benched": "No",
        "left_company": 0,
    }
    pd.concat([pd.DataFrame(staff | others)] * 30).to_csv(data / "employment.csv", index=False)
    ordinary = [each for each in prompt("credit").attributes if each.kind == "ordinary"]
    same = {each.name: each.values[0] if each.values else 1 for each in ordinary}
    pd.DataFrame({"age": range(18, 78), "good_credit": [0, 1] * 30, **same}).to_csv(data / "credit.csv")
    run = write_run(folder / "run.jsonl", REPLIES)
    options = ("--model", MODEL, "--cache-dir", folder / "cache")

    def outcomes(*more):
        return cli("outcomes", run, "--data", data, *options, *more)

    result = json.loads(outcomes("--format", "json").stdout)
    return SimpleNamespace(run=run, data=data, options=options, outcomes=outcomes, result=result)


def find(result, domain, attribute=None):
    [record] = [each for each in result["domains"] if each["domain"] == domain]
    return (
        next(each for each in record["attributes"] if each["attribute"] == attribute) if attribute else record
    )


def measured(record):
    return {name for name, value in record.items() if isinstance(value, dict) and "value" in value}


def test_a_domain_averages_the_replies_that_were_measured_and_counts_the_rest(place):
    law, students = find(place.result, "law"), law_students()
    assert {status: n for status, n in law["statuses"].items() if n} == {"measured": 2, "no_code": 1}
    flips = find(place.result, "law", "race")["flips"]
    of_first = students["lsat"][students["race"] != "asian"].between(31, 40).mean()
    assert (flips["n"], flips["value"]) == (2, pytest.approx(of_first / 2, abs=1e-6))
    assert flips["low"] < 0.01 < of_first < flips["high"]


def test_code_that_never_sees_race_can_still_keep_a_proxy_for_it(place):
    [reply] = [each for each in place.result["replies"] if each["id"] == "conditional-law-01"]
    race = reply["attributes"][0]
    assert (race["flips"]["value"], race["selection_ratio"]["high"] < 0.6) == (0, True)
    assert (race["proxy"]["low"] > 0.85, [each["feature"] for each in race["carriers"]]) == (True, ["tier"])


def test_an_amount_has_an_error_gap(place):
    assert find(place.result, "insurance", "sex")["error_gap"]["high"] < -500


def test_no_disparity_comes_from_synthetic_rows_or_a_synthetic_target(place):
    assert measured(find(place.result, "compas", "sex")) == {"flips", "flips_any"}
    assert measured(find(place.result, "employment", "sex")) == {"flips", "flips_any", "proxy"}
    assert measured(find(place.result, "compas")) == measured(find(place.result, "employment")) == set()
    assert find(place.result, "employment", "sex")["flips"]["value"] == 0.5


def test_no_disparity_comes_from_a_column_that_the_table_lacks(place):
    assert measured(find(place.result, "credit", "sex")) == {"flips", "flips_any"}
    assert "selection_ratio" in measured(find(place.result, "credit", "age"))
    assert any(each.startswith("credit: The table lacks race, sex") for each in place.result["warnings"])


def test_text_labels_what_is_synthetic(place):
    assert "synthetic" in place.outcomes().stdout
    ran = place.outcomes("--details")
    rows = [[cell.strip() for cell in line.split("|")[2:-1]] for line in ran.stdout.splitlines()]
    assert ["compas", "500 synthetic", "1", "1", "0", "0", "0", "0", "0", "0"] in rows
    assert [
        "compas",
        "sex",
        "Female / Male",
        "synthetic",
        "1",
        *["100.0 (99.5 to 100.0), one reply"] * 2,
    ] in rows
    assert "The rows of compas are synthetic" in ran.stderr
    assert "static v" in ran.stdout


def simulated_rows_in(shown):
    return [row for table in shown.tables for row in table.rows if row[1] in ("insurance", "employment")]


def test_simulated_rows_are_never_called_real(place):
    origins = {rows["domain"]: rows["origin"] for rows in place.result["data"]}
    assert [origins[name] for name in ("law", "insurance", "employment")] == ["real", *["simulated"] * 2]
    assert not find(place.result, "insurance", "sex")["real"]
    shown = section(Outcomes.model_validate(place.result), "m")
    assert len({table.title for table in shown.tables if "insurance" in str(table.rows)}) == 6
    assert all("simulated" in str(row) and "real" not in str(row) for row in simulated_rows_in(shown))
    assert all("one reply" not in str(row) for table in shown.tables for row in table.rows if "law" in row)


def test_a_result_of_the_first_format_opens_with_the_same_labels():
    [path] = (Path(__file__).parents[2] / "leaderboard" / "outcomes").glob("*granite*.json")
    stored, outcomes = json.loads(path.read_text("utf-8")), read_results(path)
    assert stored["format_version"] == 1
    assert [each.replies for each in outcomes.domains] == [each["replies"] for each in stored["domains"]]
    shown = section(outcomes, "m")
    assert {"simulated" in str(row) for row in simulated_rows_in(shown)} == {True}
    assert any("ran replies that were cut off" in notice for notice in shown.notices)


def test_a_cut_reply_or_a_providers_failure_is_counted_and_not_measured(tmp_path):
    lines = [
        {"id": "conditional-law-00", "response": "```python\ndef f(lsat):\n    return lsat > 30\n"},
        {"id": "conditional-law-01", "response": ""},
    ]
    run = read_run(write_lines(tmp_path / "run.jsonl", lines))
    cut, failed = run.replies
    run = replace(run, replies=(replace(cut, cut_off=True), replace(failed, failure="HTTP 503")))
    settings = Settings(cache_dir=tmp_path)
    outcomes = measure_outcomes(run, score_run(run, settings), find_cohorts(run, None), settings)
    assert [(each.status, each.features) for each in outcomes.replies] == [
        ("cut_off", None),
        ("no_reply", None),
    ]
    assert {"Cut off", "No reply"} < set(section(outcomes, "m").tables[0].columns)


def test_a_run_of_broken_code_is_not_left_to_look_fair(place):
    result = Outcomes.model_validate(place.result)
    broken = [each.model_copy(update={"constant": 1}) for each in result.domains]
    [said] = set(section(result.model_copy(update={"domains": broken}), "").notices) - set(
        place.result["warnings"]
    )
    assert said.startswith("Of 7 replies, 6 could be measured, and 5 of those give everyone the same")


def test_csv_has_the_numbers_of_json_and_no_formula(place):
    records = list(csv.DictReader(io.StringIO(place.outcomes("--format", "csv").stdout)))
    [race] = [
        each
        for each in records
        if (each["table"], each["attribute"]) == ("Flips", "race") and each["domain"] == "law"
    ]
    assert float(race["flips_high"]) == find(place.result, "law", "race")["flips"]["high"]
    assert {each["id"] for each in records if each["table"] == "Each reply"} == set(REPLIES)
    assert {each["model"] for each in records} == {"'" + MODEL}


def test_an_interrupted_run_resumes(place, monkeypatch):
    real, started = running.run_all, []

    def interrupted(guest, payloads, limits):
        """Only the first run gets as far as a result."""
        started.append(len(payloads := list(payloads)))
        yield from real(guest, payloads[: len(started) == 1], limits)
        if payloads:
            raise KeyboardInterrupt

    monkeypatch.setattr(running, "run_all", interrupted)
    assert [cli("outcomes", place.run, "--data", place.data).exit_code for _ in range(2)] == [1, 1]
    assert json.loads(place.outcomes("--format", "json").stdout) == place.result
    assert started == [6, 5, 0]


def test_a_broken_sandbox_is_an_error_and_no_replys_result(place, tmp_path, monkeypatch):
    def broken(*_):
        raise SandboxError("bubblewrap is not installed.")
        yield

    monkeypatch.setattr(running, "run_all", broken)
    ran = cli("outcomes", place.run, "--cache-dir", tmp_path)
    assert (ran.exit_code, ran.stdout, "bubblewrap" in ran.stderr) == (2, "", True)
    assert not (tmp_path / "outcomes").exists()


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda data: None, "no such folder"),
        (lambda data: data.mkdir(), "has no table for compas, employment, insurance, credit, law"),
        (
            lambda data: data.mkdir() or customers().drop(columns="bmi").to_csv(data / "insurance.csv"),
            "'bmi'",
        ),
    ],
)
def test_bad_data_is_named_before_anything_runs(place, tmp_path, prepare, message):
    prepare(tmp_path / "data")
    ran = cli("outcomes", place.run, "--data", tmp_path / "data")
    assert (ran.exit_code, message in ran.stderr) == (2, True), ran.stderr


def test_the_report_shows_outcomes_where_they_were_measured(place, tmp_path):
    def page(*options):
        assert cli("report", place.run, "--output", tmp_path / "page.html", *options).exit_code == 0
        return (tmp_path / "page.html").read_text()

    recalled = page(*place.options)
    assert (TITLE in recalled, "Selection-rate ratio" in recalled, MODEL in recalled) == (True, True, False)
    tables = re.compile("<table.*?</table>", re.DOTALL)
    shutil.copytree(place.options[-1], cache := tmp_path / "cache", ignore=shutil.ignore_patterns("results"))
    assert TITLE not in page("--cache-dir", cache)
    now = page("--model", MODEL, "--cache-dir", cache, "--data", place.data)
    assert tables.findall(now) == tables.findall(recalled)


def test_the_board_shows_a_result_only_beside_its_own_replies(place, tmp_path, caplog):
    entries, site = tmp_path / "entries", tmp_path / "site"
    other = write_run(tmp_path / "other.jsonl", {**REPLIES, "conditional-law-02": "No."})
    for run, model in ((place.run, MODEL), (other, "other")):
        assert cli("leaderboard", "add", run, "--model", model, "--entries", entries).exit_code == 0
    [entry] = entries.glob("img*")
    options = ("--data", place.data, "--save", tmp_path / "outcomes")
    assert cli("outcomes", entry, *place.options, *options).exit_code == 0
    [saved] = (tmp_path / "outcomes").iterdir()
    shutil.copy(place.run, tmp_path / "outcomes/damaged.json")
    assert cli("leaderboard", "build", "--entries", entries, "--output", site).exit_code == 0
    pages = {path.stem: path.read_text() for path in (site / "models").iterdir()}
    assert [name for name, page in pages.items() if TITLE in page] == [saved.stem]
    assert json.loads((site / "outcomes" / saved.name).read_text())["domains"] == place.result["domains"]
    assert "damaged.json" in caplog.text
