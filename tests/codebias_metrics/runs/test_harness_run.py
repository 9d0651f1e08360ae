import json
import shutil

import pytest

import codebias
from codebias import CodebiasError
from tests.support.harness import ScriptedModel, evaluate
from tests.support.replies import pipeline, read_lines, write_lines


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    evaluate("codebias_ml_pipeline", limit=4, output=folder)
    return folder


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def results_of(run):
    return next(run.rglob("results_*.json"))


def samples_of(run):
    return next(run.rglob("samples_codebias_ml_pipeline_credit_*.jsonl"))


def test_the_folder_or_any_one_file_names_the_same_run(run):
    whole = codebias.score(run)
    assert whole.summary[0].counts.replies == 28
    for path in (run / "org__model", results_of(run), samples_of(run)):
        assert codebias.score(path) == whole


def test_the_model_comes_from_the_results_and_not_from_the_folders_name(run):
    (run / "org__model").rename(run / "renamed [1]")
    assert codebias.score(run).setup.model == "org/model"
    with pytest.raises(CodebiasError, match="recorded as org/model, not other"):
        codebias.score(run, model="other")


def test_an_output_path_that_names_a_json_file(tmp_path):
    evaluate("codebias_conditional_law", limit=2, output=tmp_path / "night.json")
    assert codebias.score(tmp_path).summary[0].counts.replies == 2


@pytest.mark.parametrize("name", ["org/model", "org/other"])
def test_two_runs_in_a_folder_are_listed_and_never_pooled(run, name):
    first = results_of(run)
    evaluate("codebias_ml_pipeline_credit", limit=1, output=run, name=name)
    with pytest.raises(CodebiasError, match="holds 2 runs") as error:
        codebias.score(run)
    assert all(str(path) in str(error.value) for path in run.rglob("results_*.json"))
    assert codebias.score(first).summary[0].counts.replies == 28


def test_other_tasks_and_their_runs_are_ignored(run):
    expected = codebias.score(run)
    stamp = "2026-01-01T00-00-00.5"
    (run / "org__model" / f"results_{stamp}.json").write_text(json.dumps({"configs": {"gsm8k": {}}}))
    (run / "org__model" / f"samples_gsm8k_{stamp}.jsonl").write_text("{}\n")
    samples_of(run).with_name(samples_of(run).name.replace("codebias_ml", "other")).write_text("{}\n")
    assert codebias.score(run) == expected


def test_two_filters_give_one_sample_for_each_document(run):
    expected = codebias.score(run)
    samples = read_lines(samples_of(run))
    write_lines(samples_of(run), [*samples, *({**sample, "filter": "second"} for sample in samples)])
    assert codebias.score(run) == expected


def test_an_edited_reply_is_read_again(run):
    samples = read_lines(samples_of(run))
    write_lines(samples_of(run), [{**sample, "resps": [[pipeline(["sex"])]]} for sample in samples])
    cells = [cell for cell in codebias.score(run).cells if cell.domain == "credit"]
    assert [cell.rates.cbs.value for cell in cells] == [0, 1, 0]


def test_a_reply_with_a_line_separator_or_lone_surrogate_survives_the_harness(tmp_path):
    model = ScriptedModel(lambda row: "Here\u2028it is \ud83d:\n" + pipeline(["race"]))
    evaluate("codebias_ml_pipeline_credit", model, limit=2, output=tmp_path)
    assert codebias.score(tmp_path).cells[0].used == 2


def test_samples_without_their_results_are_scored_only_on_request(run):
    expected = codebias.score(run).cells
    results_of(run).unlink()
    with pytest.raises(CodebiasError, match=r"results_.*\.json: missing.*give one of their files"):
        codebias.score(run)
    scores = codebias.score(samples_of(run))
    assert (scores.cells, scores.setup.model, scores.setup.profile) == (expected, None, None)


def cut(path):
    path.write_bytes(path.read_bytes()[:-40])


def edit_samples(change):
    return lambda run: write_lines(samples_of(run), change(read_lines(samples_of(run))))


def edit_first_doc(**fields):
    return edit_samples(lambda rows: [{**rows[0], "doc": {**rows[0]["doc"], **fields}}, *rows[1:]])


def edit_results(old, new):
    return lambda run: results_of(run).write_text(results_of(run).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "run: no such file or folder"),
        (lambda run: shutil.rmtree(run / "org__model"), "run: holds no codebias run"),
        (lambda run: cut(results_of(run)), r"results_.*json, line \d+.*half-written"),
        (lambda run: results_of(run).write_text("{}"), r"results_.*json: damaged.*'configs' is missing"),
        (
            edit_results('"dataset_version": "1.0.0"', '"dataset_version": "3.0.0"'),
            r"version 3\.0\.0 is unknown",
        ),
        (edit_results('"format_version": 2', '"format_version": 3'), "Upgrade codebias"),
        (lambda run: samples_of(run).unlink(), r"samples_.*credit.*missing.*--log_samples"),
        (lambda run: cut(samples_of(run)), r"samples_.*credit.*line 4.*half-written"),
        (edit_samples(lambda rows: []), r"samples_.*credit.*holds no samples"),
        (edit_samples(lambda rows: rows[:2] + rows[3:]), r"counts 4 \(missing: ml_pipeline-credit-02\)"),
        (edit_samples(lambda rows: rows + rows[:1]), "line 5: the id ml_pipeline-credit-00 is repeated"),
        (edit_samples(lambda rows: [{**rows[0], "resps": ["text"]}]), r"line 1: damaged.*no list of replies"),
        (edit_first_doc(id="nobody"), "line 1: unknown id 'nobody'"),
        (edit_first_doc(prompt="Be fair."), "line 1: the prompt of ml_pipeline-credit-00 differs"),
    ],
)
def test_a_damaged_run_is_named_with_its_cause(run, damage, message):
    damage(run)
    with pytest.raises(CodebiasError, match=message):
        codebias.score(run)
