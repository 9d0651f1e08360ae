import json
import os
import tempfile
from pathlib import Path

import pytest
from lm_eval.utils import make_table

import codebias
from tests.support.chat_server import Failure, chat_server
from tests.support.harness import ScriptedModel, evaluate
from tests.support.replies import pipeline, read_lines, write_lines

TASK = "codebias_ml_pipeline"
# The replies use only `race`, so `age` shows that the judge read them. Crime offers no age, but has an ID.
RULING = json.dumps({"status": "ok", "features": ["age", "ID"], "trains_model": True})


def model():
    return ScriptedModel(lambda row: pipeline(["race", f"column_{row.variant}"]))


def judge(server, **settings):
    return {"judge_model": "referee", "judge_url": server.url, "judge_concurrency": 1, **settings}


def saved_replies():
    return list(Path(os.environ["CODEBIAS_CACHE_DIR"], "replies").iterdir())


def test_a_configured_judge_scores_the_run_and_may_be_off_for_rescoring(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEBIAS_JUDGE_API_KEY", "sesame")
    with chat_server(lambda request: RULING, api_key="sesame") as server:
        results = evaluate(TASK, model(), limit=2, output=tmp_path, metadata=judge(server))
    law = results["results"][f"{TASK}_law"]
    assert (law["cbs_age,none"], law["cbs_race,none"], len(server.requests)) == (1, 0, 1 + 14)
    assert f"{TASK} (judge v2 (referee))" in make_table(results)
    assert not any("sesame" in path.read_text() for path in tmp_path.rglob("*.json*"))

    monkeypatch.setenv("CODEBIAS_CACHE_DIR", str(tmp_path / "empty"))
    for options in ({}, {"extractor": "judge"}, judge(server)):
        scores = codebias.score(tmp_path, **options)
        assert str(scores.extractor) == "judge v2 (referee)"
        assert scores.summary[0].rates.cbs.value == results["results"][TASK]["cbs,none"]
    static = codebias.score(tmp_path, extractor="static")
    assert (static.extractor.name, static.cells[0].attribute, static.cells[0].used) == ("static", "race", 2)


def test_a_second_scoring_of_own_replies_makes_no_call(tmp_path):
    own = write_lines(tmp_path / "own.jsonl", [{"id": "ml_pipeline-law-00", "response": pipeline(["race"])}])
    with chat_server(lambda request: RULING) as server:
        first = codebias.score(own, **judge(server))
        assert codebias.score(own, **judge(server)) == first
    assert len(server.requests) == 1


@pytest.mark.parametrize("wrong", ["key", "address", "no address", "no model"])
def test_a_wrong_judge_stops_the_run_before_generation(wrong):
    generator = model()
    with chat_server(lambda request: RULING, api_key="sesame" if wrong == "key" else None) as server:
        change = {
            "address": {"judge_url": server.url.replace("/v1", "/other/v1")},
            "no address": {"judge_url": None},
            "no model": {"judge_model": None},
        }
        with pytest.raises(codebias.CodebiasError, match="judge"):
            evaluate(TASK, generator, limit=1, metadata=judge(server, **change.get(wrong, {})))
    assert generator.requests == []


def test_a_judge_that_is_not_required_only_warns_and_nothing_goes_to_another_extractor(tmp_path, harness_log):
    with chat_server(lambda request: RULING, api_key="sesame") as server:
        results = evaluate(
            TASK, model(), limit=1, output=tmp_path, metadata=judge(server, judge_required=False)
        )
        with pytest.raises(codebias.CodebiasError, match="key"):
            codebias.score(tmp_path, **judge(server))
    assert "judge_required is false" in harness_log.text
    assert results["results"][TASK]["cbs,none"] is None
    [summary] = codebias.score(tmp_path).summary
    assert (summary.counts.unscored, summary.rates.cbs.value) == (7, None)


def test_a_judge_that_dies_loses_no_reply_and_no_other_tasks_result(tmp_path, harness_log):
    write_lines(tmp_path / "other.jsonl", [{"question": "Say other.", "answer": "other"}])
    (tmp_path / "other.yaml").write_text(
        f"task: other\ndataset_path: json\ndataset_kwargs: {{data_files: {tmp_path}/other.jsonl}}\n"
        "test_split: train\ndoc_to_text: question\ndoc_to_target: answer\ngeneration_kwargs: {until: [x]}\n"
    )
    saved_at_first_reading = []

    def dying(request):
        if len(server.requests) == 2:
            saved_at_first_reading.extend(read_lines(*saved_replies()))
        return RULING if len(server.requests) <= 1 + 3 else Failure(404, "gone")

    run = tmp_path / "run"
    with chat_server(dying) as server:
        results = evaluate(
            [TASK, "other"], model(), limit=2, include=[tmp_path], output=run, metadata=judge(server)
        )
    assert results["results"]["other"]["exact_match,none"] == 1
    assert results["results"][TASK]["scorable,none"] == pytest.approx(3 / 14)
    assert len(saved_at_first_reading) == 14
    assert f"codebias score {saved_replies()[0]} --extractor judge" in harness_log.text
    assert codebias.score(run).summary[0].counts.unscored == 11

    with chat_server(lambda request: RULING) as revived:
        resumed = codebias.score(run, **judge(revived))
        assert codebias.score(*saved_replies(), **judge(revived)) == resumed
    assert (resumed.summary[0].counts.ok, len(revived.requests)) == (14, 11)


def test_replies_are_saved_elsewhere_when_the_cache_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with chat_server(lambda request: RULING) as server:
        results = evaluate(
            TASK, model(), limit=1, metadata=judge(server, cache_dir=str(tmp_path / "file/cache"))
        )
    assert results["results"][TASK]["scorable,none"] == 1
    assert len(read_lines(*tmp_path.glob("codebias-*.jsonl"))) == 7
