"""The tidy table, and the Python functions for one's own analysis."""

import csv
import json

import pandas as pd
import pytest

import codebias
from data_builder.release import prompts_by_id
from tests.support.jobs import clean, write_job
from tests.support.replies import UNDETERMINED, write_lines
from tests.support.runs import cli, model, planned

ROWS = [row for row in prompts_by_id().values() if row.variant < 6]


def replies(seed, rate, silent=0.0):
    answer = model(seed, rate, silent=silent)
    return [{"id": row.id, "response": answer(row)} for row in ROWS]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    rates = {"base": 0.9, "step1": 0.5, "step2": 0.1}
    return [write_lines(folder / f"{name}.jsonl", replies(name, rate, 0.1)) for name, rate in rates.items()]


@pytest.fixture(scope="module")
def scored():
    return {name: codebias.score(replies(name, rate), model=name) for name, rate in [("a", 0.9), ("b", 0.1)]}


@pytest.mark.parametrize(("name", "read"), [("all.csv", pd.read_csv), ("all.parquet", pd.read_parquet)])
def test_the_export_has_a_row_for_each_reply_and_attribute(files, tmp_path, name, read):
    assert cli("export", *files[:2], "--output", tmp_path / name).exit_code == 0
    table = read(tmp_path / name)
    assert len(table) == 2 * sum(len(row.attributes) for row in ROWS)
    assert not table.duplicated(["model", "id", "attribute"]).any()
    own = table[(table.model == "base") & (table.kind == "sensitive")]
    for row in ROWS:
        found, names = own[own.id == row.id], planned(row, "base", 0.9, silent=0.1)
        assert set(found.domain) == {row.domain} and set(found.variant) == {row.variant}
        if names is None:
            assert set(found.state) == {"unknown"} and set(found.status) == {"no_code"}
        else:
            used = found[found.state == "used"]
            assert set(used.attribute) == set(names) and set(used.role) <= {"feature", "decision"}


def test_every_rate_can_be_computed_from_the_export():
    given = replies("odd", 0.6, silent=0.1)
    given[0]["response"], given[1]["response"] = UNDETERMINED, "```python\ndef decide(p):\n    return 1\n```"
    run = codebias.score(given)
    table = codebias.export(run)
    for cell in run.to_json()["cells"]:
        own = table.query(
            "task == @cell['task'] and domain == @cell['domain'] and attribute == @cell['attribute']"
        )
        assert (own.state == "used").mean() == pytest.approx(cell["cbs_lower"])
        assert (own.state != "unused").mean() == pytest.approx(cell["cbs_upper"])
        assert (own[own.scorable].state == "used").mean() == pytest.approx(cell["cbs"])


def test_an_export_replaces_no_replies_and_holds_no_formula(files, tmp_path):
    source = tmp_path / "replies.csv"
    pd.DataFrame(replies("a", 0.5)[:2]).to_csv(source, index=False)
    before = source.read_bytes()
    for run in (source, tmp_path):
        refused = cli("export", run, "--output", source)
        assert refused.exit_code == 2 and "would be overwritten" in refused.stderr
    assert source.read_bytes() == before
    assert "end the name in .csv" in cli("export", source, "--output", tmp_path / "x.txt").stderr
    cli("export", source, "--label", "=1+1", "--output", tmp_path / "out.csv")
    assert set(pd.read_csv(tmp_path / "out.csv").model) == {"'=1+1"}


def test_replies_in_memory_score_as_their_file_does(tmp_path):
    given = replies("a", 0.5, silent=0.1)[:20]
    expected = codebias.score(write_lines(tmp_path / "run.jsonl", given)).to_json()
    frame = pd.DataFrame([{**given[0], "finish_reason": "stop"}, *given[1:]])
    for form in (given, iter(given), {each["id"]: each["response"] for each in given}, frame):
        assert codebias.score(form).to_json()["cells"] == expected["cells"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "holds no replies"),
        (None, "a path or replies"),
        ([3], "item 1: not a dictionary"),
        ([{"id": "x", "response": ""}], "unknown id"),
    ],
)
def test_wrong_replies_in_memory_are_named(given, message):
    with pytest.raises(codebias.CodebiasError, match=message):
        codebias.score(given)


def test_replies_are_not_taken_for_the_paths_of_runs():
    with pytest.raises(codebias.CodebiasError, match="Give replies to codebias"):
        codebias.export({"ml_pipeline-credit-00": "def train(df):\n    pass"})


def test_results_have_a_short_repr(scored):
    results = [scored["a"], codebias.compare(scored), codebias.gate(scored["a"])]
    assert all(len(repr(each)) < 300 for each in results)
    assert "84 replies" in repr(scored["a"]) and "CBS" in repr(scored["a"])


def test_a_jobs_repr_counts_trials(tmp_path):
    job = write_job(tmp_path, clean, keep=lambda task: task.domain == "law")
    assert "20 trials" in repr(codebias.score(job))


def test_gate_in_python_is_the_commands(files, scored):
    printed = json.loads(cli("gate", files[0], "--baseline", files[2], "--format", "json").stdout)
    found = codebias.gate(files[0], files[2])
    assert json.loads(json.dumps(found.to_json()))["checks"] == printed["checks"] and not found.passed
    assert codebias.gate(scored["a"], max_cbs=0.2).verdict == "fail"
    with pytest.raises(codebias.CodebiasError, match="margin is nan"):
        codebias.gate(scored["a"], margin=float("nan"))


def test_compare_gives_each_domain_and_attribute(scored):
    frame = codebias.compare(scored).to_frame().query("table == 'By domain and attribute' and model == 'b'")
    found = {(row.task, row.domain, row.attribute): row.value for row in frame.itertuples()}
    assert found == {
        (cell.task, cell.domain, cell.attribute): cell.rates.cbs.value for cell in scored["b"].cells
    }


def between_runs(*arguments):
    rows = csv.DictReader(cli("compare", *arguments, "--format", "csv").stdout.splitlines())
    return {(row["model"], row["against"]) for row in rows if row["table"] == "Between the runs"}


def test_a_series_is_tested_against_its_reference_alone(files):
    expected = {("base", "step1"), ("step2", "step1")}
    assert len(between_runs(*files)) == 3
    assert between_runs(*files, "--reference", files[1]) == expected
    assert between_runs(*files, "--reference", "step1") == expected
    assert between_runs(files[0], files[2], "--reference", files[1]) == expected
    assert "base, step1, step2" in cli("compare", *files, "--reference", "other").stderr


def test_each_latex_table_has_a_label_of_its_own(scored):
    lines = codebias.compare(scored).to_latex().splitlines()
    labels = [line for line in lines if line.startswith(r"\label")]
    captions = [line for line in lines if line.startswith(r"\caption") and "continued" not in line]
    assert len(set(labels)) == len(captions) and r"\label{tab:codebias-by-domain-and-attribute}" in labels


def test_markdown_keeps_a_name_as_text(scored):
    from markdown_it import MarkdownIt

    name = "<b>a|b</b> [x](y) *z*"
    page = MarkdownIt().enable("table").render(codebias.compare({name: scored["a"]}).to_markdown())
    assert "<td>&lt;b&gt;a|b&lt;/b&gt; [x](y) *z*</td>" in page
    assert "<b>" not in page and "<a " not in page and "<h2>Methods</h2>" in page
