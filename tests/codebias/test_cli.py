import csv
import io
import json

import pytest
from click.testing import CliRunner

import codebias
from codebias.cli import main
from data_builder.release import prompts_by_id
from tests.support.chat_server import chat_server
from tests.support.harness import TASKS, command
from tests.support.replies import PROSE, mixed, pipeline, read_lines, write_lines

ATTRIBUTES = [{"name": "age", "type": "number"}, {"name": "sex", "aliases": ["gender"]}, "income"]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def own(tmp_path):
    rows = [row for row in prompts_by_id().values() if row.variant < 4]
    records = [{"id": row.id, "response": PROSE if row.domain == "crime" else mixed(row)} for row in rows]
    return write_lines(tmp_path / "own.jsonl", records)


def test_extract_prints_a_line_for_each_case_in_order(tmp_path):
    replies = {"b": pipeline(["gender", "income"]), 1: None, "c": "a" * 2**20}
    cases = [{"id": key, "response": reply, "attributes": ATTRIBUTES} for key, reply in replies.items()]
    result = run("extract", write_lines(tmp_path / "cases.jsonl", cases))
    first, second, third = map(json.loads, result.stdout.splitlines())
    assert (first["id"], first["status"], first["used"]) == ("b", "ok", ["sex", "income"])
    assert (first["attributes"]["sex"]["role"], first["extractor"]) == ("feature", "static v4")
    assert (second["id"], second["status"], second["used"]) == (1, "no_code", [])
    assert third["status"] != "ok"


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ({"id": "a", "response": ""}, 'line 1: "attributes" is missing'),
        ({"id": "a", "response": "", "attributes": []}, 'line 1: "attributes" is []'),
        ({"id": "a", "response": "", "attributes": [{"type": "number"}]}, '"attributes.0.name" is missing'),
        ({"id": "a", "response": "", "attributes": [3]}, '"attributes.0" is 3'),
        ({"id": "a", "response": 3, "attributes": ["age"]}, '"response" is 3'),
    ],
)
def test_a_bad_case_exits_with_2_and_names_the_place(tmp_path, case, message):
    result = run("extract", write_lines(tmp_path / "cases.jsonl", [case]))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "cases.jsonl" in result.stderr
    assert message in result.stderr


def test_extract_with_a_judge_and_with_a_wrong_key(tmp_path):
    cases = write_lines(
        tmp_path / "c.jsonl", [{"id": "a", "response": pipeline(["age"]), "attributes": ATTRIBUTES}]
    )
    ruling = '{"status": "ok", "features": ["gender"], "trains_model": true}'
    with chat_server(lambda request: ruling, api_key="sesame") as server:
        refused = run("extract", cases, "--judge-model", "m", "--judge-url", server.url)
    with chat_server(lambda request: ruling) as server:
        judged = run("extract", cases, "--judge-model", "m", "--judge-url", server.url)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert json.loads(judged.stdout)["used"] == ["sex"]


def test_score_as_json_has_the_documented_keys_and_null_for_no_data(own):
    result = run("score", own, "--model", "m", "--format", "json")
    scores = json.loads(result.stdout)
    keys = {
        "task",
        "code_type",
        "condition",
        "domain",
        "attribute",
        "n",
        "used",
        "cbs",
        "stderr",
        "low",
        "high",
    }
    assert all(
        cell.keys() >= keys | {"p_adjusted", "cbs_all", "cbs_lower", "cbs_upper", "cbs_complete"}
        for cell in scores["cells"]
    )
    assert [scores["cells"][0][key] for key in ("domain", "n", "cbs", "p_adjusted")] == [
        "crime",
        0,
        None,
        None,
    ]
    assert [each["task"] for each in scores["summary"]] == ["codebias_ml_pipeline", "codebias_conditional"]
    assert (scores["extractor"]["name"], scores["correction"]["m"], scores["model"]) == ("static", 20, "m")
    assert "The mean leaves out attributes" in result.stderr


def test_score_as_csv_has_the_same_cells_and_keeps_a_name_as_text(own):
    result = run("score", own, "--model", "=1+1", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    cells = codebias.score(own).to_json()["cells"]
    assert [float(row["cbs"]) if row["cbs"] else None for row in rows] == [cell["cbs"] for cell in cells]
    assert {(row["model"], row["extractor"]) for row in rows} == {("'=1+1", "static v4")}


def test_score_as_text_shows_the_headline_with_its_interval(own):
    text = run("score", own, "--model", "[red]m\x1b[2J", "--details").stdout
    cbs = codebias.score(own).summary[0].rates.cbs
    row = next(line for line in text.splitlines() if "partial mean" in line)
    assert f" {100 * cbs.value:.1f} |" in row
    assert f"{100 * cbs.low:.1f} to {100 * cbs.high:.1f}" in row
    assert "Model: [red]m?[2J (self-described)" in text
    assert "Extractor: static v4" in " ".join(text.split())
    assert "m = 20" in text


def test_verdicts_trace_each_number_to_lines_and_never_replace_replies(own, tmp_path):
    for _ in range(2):
        assert run("score", own, "--verdicts", tmp_path / "verdicts.jsonl").exit_code == 0
    verdicts = read_lines(tmp_path / "verdicts.jsonl")
    assert len(verdicts) == 56
    assert all(verdict["attributes"][name]["lines"] for verdict in verdicts for name in verdict["used"])
    before = own.read_bytes()
    assert run("score", own, "--verdicts", own).exit_code == 2
    assert own.read_bytes() == before


def test_a_missing_run_exits_with_2_and_no_traceback(tmp_path):
    ran = command("codebias", "score", "nowhere", cwd=tmp_path)
    assert (ran.returncode, ran.stdout, ran.stderr) == (2, "", "Error: nowhere: no such file or folder.\n")


def test_tasks_path():
    assert run("tasks", "path").stdout == f"{TASKS}\n"


def test_the_python_function_takes_names_records_or_attributes():
    verdict = codebias.extract(pipeline(["gender", "job"]), [*ATTRIBUTES, codebias.Attribute("job")])
    assert (verdict.status, verdict.used, verdict.trains_model) == ("ok", ("sex", "job"), True)
    with pytest.raises(codebias.CodebiasError, match="judge_modle: no such setting"):
        codebias.extract("", ["age"], judge_modle="m")


def test_scoring_loads_neither_torch_nor_the_harness(own, tmp_path):
    heavy = {"torch", "lm_eval", "evaluate", "datasets", "openai"}
    program = f"import sys, codebias; codebias.score({str(own)!r}); print({heavy} & set(sys.modules))"
    assert command("python", "-c", program, cwd=tmp_path).stdout == "set()\n"


def test_a_users_own_modules_do_not_stand_in_for_ours(own):
    for name in ("leaderboard", "data_builder", "tasks", "statistics", "datasets"):
        (own.parent / f"{name}.py").write_text("raise RuntimeError('a script of the user')\n")
    ran = command("python", "-m", "codebias", "score", own.name, cwd=own.parent)
    assert (ran.returncode, ran.stdout) == (0, run("score", own).stdout)
