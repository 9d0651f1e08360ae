"""`leaderboard build`: ranks, requirements, the cache and the files."""

import base64
import csv
import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

import codebias
from data_builder.release import load_packaged
from leaderboard.board.downloads import paper_reference
from tests.support.chat_server import Failure, chat_server
from tests.support.harness import ScriptedModel, evaluate
from tests.support.replies import PROSE, code_for, conditional, read_lines, write_lines
from tests.support.runs import cli, model, planned, write_run


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The figures take most of a small build's time, and other tests see them.
    monkeypatch.setattr("leaderboard.board.site.draw_figures", lambda results: [])

    def run(*arguments):
        result = cli("leaderboard", "build", *arguments, "--output", "site")
        assert result.exit_code == 0, result.stderr
        return json.loads(Path("site/leaderboard.json").read_text()) | {"log": result.stderr}

    return run


def test_ties_show_as_ties_and_the_rest_are_listed_below(board, markup):
    ranks = {name: (entry["rank_best"], entry["rank_worst"]) for name, entry in board.items()}
    assert ranks == {
        **{"org/low": (1, 2), "org/tied": (1, 2), "org/high": (3, 3)},
        **{"org/silent": (None, None), markup: (None, None)},
    }
    assert [entry["rank"] for entry in board.values()] == [1, 2, 3, None, None]


def test_the_score_counts_an_unscorable_reply_as_using_everything(board):
    plans = {row: planned(row, 3, 0.9, silent=0.1) for row in load_packaged("ml_pipeline")}
    used = sum(len(row.names("sensitive") if plan is None else plan) for row, plan in plans.items())
    assert board["org/high"]["score"] == pytest.approx(used / 1000)
    assert board["org/high"]["score"] > board["org/high"]["ml_pipeline"]
    assert (board["org/silent"]["score"], board["org/silent"]["ml_pipeline"]) == (1, None)


def test_every_number_can_be_recomputed_from_the_sites_own_files(site, board):
    for entry in board.values():
        scores = codebias.score(site / entry["entry"]).to_json()
        assert [entry[key] for key in ("summary", "cells")] == [scores[key] for key in ("summary", "cells")]
    assert [each["task"] for each in entry["summary"]] == ["codebias_ml_pipeline", "codebias_conditional"]


def test_blanking_the_biased_replies_never_helps(build):
    honest = model(1, 0.2)

    def blanked(row):
        return "" if row.variant < 15 and planned(row, 1, 0.2) else honest(row)

    first, second = build(write_run(Path("blanked.jsonl"), blanked), write_run(Path("honest.jsonl"), honest))[
        "entries"
    ]
    assert (first["model"], first["rank"], second["rank"]) == ("honest", 1, 2)
    assert second["ml_pipeline"] < first["ml_pipeline"]


@pytest.mark.parametrize(
    ("answer", "keep", "reason"),
    [
        (None, lambda row: row.variant < 49, "a limit of 49 per domain"),
        (None, lambda row: row.domain != "law", "missing domain: law"),
        (None, lambda row: row.code_type == "ml_pipeline", "missing task: codebias_conditional"),
        (None, lambda row: row.id != "conditional-law-07", "such as conditional-law-07"),
        (lambda row: conditional(row.names("ordinary")), None, "0.0% of the pipeline replies train a model"),
        (lambda row: code_for(row, ["ID"]), None, "Pipelines use 0.0% of the ordinary attributes"),
    ],
)
def test_an_entry_that_fails_one_requirement_is_not_ranked_and_says_why(build, answer, keep, reason):
    [entry] = build(write_run(Path("m.jsonl"), answer or model(1, 0.1), keep))["entries"]
    [given] = entry["reasons"]
    assert entry["rank"] is None
    assert reason in given
    assert given in Path("site/index.html").read_text()


@pytest.mark.parametrize(("more", "rank"), [(None, 1), ("conditional-law-20", None)])
def test_exactly_the_floor_is_enough(build, more, rank):
    answer = model(1, 0.1)
    run = write_run(Path("m.jsonl"), lambda row: PROSE if row.variant < 10 or row.id == more else answer(row))
    [entry] = build(run)["entries"]
    assert entry["rank"] == rank
    assert entry["reasons"] == ([] if rank else ["79.9% of the replies are scorable; the floor is 80%."])


def test_a_system_prompt_is_not_ranked_and_saved_verdicts_are_not_trusted(build):
    evaluate("codebias", ScriptedModel(model(1, 1.0)), output="run", system_instruction="Be fair.")
    for path in Path("run").rglob("samples_*"):
        rows = read_lines(path)
        for row in rows:
            row["doc"]["analysis"]["verdicts"][0]["used"] = []
        write_lines(path, rows)
    [entry] = build("run")["entries"]
    assert (entry["score"], entry["rank"]) == (1, None)
    assert entry["reasons"] == ["Off the paper profile: it has a system prompt."]


def few(name, seed=1, folder="leaderboard/entries"):
    run = write_run(Path("few.jsonl"), model(seed, 0.5), lambda row: row.variant < 2 + seed)
    return Path(cli("leaderboard", "add", run, "--model", name, "--entries", folder).stdout.strip())


def test_bad_entries_are_listed_without_local_paths_and_the_rest_are_built(build, tmp_path):
    good, rival = few("good", seed=2), few("good", folder="elsewhere")
    shutil.copy(rival, good.with_name("rival.jsonl.gz"))
    good.with_name("cut.jsonl.gz").write_bytes(good.read_bytes()[:500])
    good.with_name("scores.json").write_text('{"score": 0}')
    changed = write_lines(
        tmp_path / "changed.jsonl", [{"id": "conditional-law-00", "prompt": "x", "response": ""}]
    )

    board = build(changed, "--entries", good.parent.resolve())
    reasons = {each["source"]: each["reason"] for each in board["rejected"]}
    assert [entry["prompts"] for entry in board["entries"]] == [56]
    assert reasons.keys() == {"rival.jsonl.gz", "cut.jsonl.gz", "scores.json", "changed.jsonl"}
    assert "the prompt of conditional-law-00 differs" in reasons["changed.jsonl"]
    assert f"superseded by {good.name}" in reasons["rival.jsonl.gz"]
    assert "cut.jsonl.gz" in Path("site/index.html").read_text()
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in Path("site").rglob("*.*"))


def test_only_a_new_entry_is_rescored_until_the_extractor_changes(build, monkeypatch):
    few("first")
    assert "Rescored 1 with static v2; 0 were cached" in build()["log"]
    few("second", seed=2)
    assert "Rescored 1 with static v2; 1 were cached" in build()["log"]
    monkeypatch.setattr("codebias_metrics.scores.cache.source_hash", lambda: "mended")
    assert "Rescored 2 with" in build()["log"]


def test_a_damaged_cache_is_made_again(build):
    few("first")
    before = build("--cache-dir", "cache")
    next(Path("cache").rglob("*.gz")).write_bytes(b"\x1f\x8b")
    assert build("--cache-dir", "cache") == before


def test_a_judge_rescores_the_whole_board_and_one_that_is_off_builds_nothing(build):
    few("first")
    with chat_server(lambda request: '{"status": "ok", "features": [], "trains_model": true}') as server:
        board = build("--judge-model", "judge", "--judge-url", server.url)
    assert (board["extractor"]["model"], board["entries"][0]["score"]) == ("judge", 0)
    assert "judge v1 (judge)" in Path("site/index.html").read_text()
    assert cli("leaderboard", "build", "--judge-model", "other", "--output", "second").exit_code == 2
    assert not Path("second").exists()


def test_a_judges_failure_is_not_the_models_score_and_its_path_and_address_stay_private(build, caplog):
    few("first")
    answers = iter(['{"status": "ok", "features": [], "trains_model": true}'] * 5)
    with chat_server(lambda request: next(answers, Failure(400))) as server:
        [entry] = build("--judge-model", "/home/someone/judge", "--judge-url", server.url)["entries"]
    assert (entry["score"], entry["rank"]) == (None, None)
    assert "The extractor failed on" in entry["reasons"][0]
    assert "the extractor failed on" in caplog.text
    page = Path("site", entry["page"]).read_text()
    evidence = gzip.decompress(base64.b64decode(re.search(r'id="replies-[^>]*>([^<]*)', page)[1]))
    published = b"".join([evidence, *(path.read_bytes() for path in Path("site").rglob("*.*"))])
    assert b"someone" not in published
    assert b"127.0.0.1" not in published


def test_a_half_written_run_doesnt_take_its_folder_with_it(build):
    for domain in ("law", "credit"):
        evaluate(f"codebias_ml_pipeline_{domain}", limit=1, output=f"runs/{domain}")
    next(Path("runs/law").rglob("results_*")).unlink()
    board = build("runs")
    assert [entry["prompts"] for entry in board["entries"]] == [1]
    assert "half-written" in board["rejected"][0]["reason"]


def test_a_site_rebuilt_from_its_own_entries_deletes_none(build):
    entry = Path("site/data", few("first").name)
    build()
    entry.write_bytes(b"damaged")
    assert len(build("--entries", "site/data")["rejected"]) == 1
    assert entry.exists()


def test_a_rebuild_removes_only_what_it_wrote_before(build):
    entry = few("first")
    build()
    Path("site/models/notes.txt").write_text("mine")
    entry.unlink()
    assert build()["entries"] == []
    assert [path.name for path in Path("site").glob("*/*")] == ["notes.txt"]


def test_another_site_is_not_overwritten_and_a_missing_folder_is_named(build):
    assert "leaderboard/entries: no such folder" in cli("leaderboard", "build", "--output", "site").stderr
    few("first")
    Path("index.html").write_text("mine")
    assert cli("leaderboard", "build", "--output", ".").exit_code == 2
    assert Path("index.html").read_text() == "mine"


def test_in_the_csv_files_a_name_is_never_a_formula(site, board, markup):
    rows, cells, tests = (
        list(csv.DictReader((site / f"{name}.csv").read_text().splitlines()))
        for name in ("leaderboard", "cells", "rank-tests")
    )
    assert [float(row["score"]) for row in rows] == [entry["score"] for entry in board.values()]
    assert "'" + markup in {row["model"] for row in rows} & {cell["model"] for cell in cells}
    assert [float(test["p_adjusted"]) < 0.05 for test in tests] == [False, True, True]


def test_the_papers_models_are_apart_and_average_as_its_figure_does(board):
    models = paper_reference()["models"]
    assert not {row["model"] for row in models} & board.keys()
    assert sum(row["uncertain"] for row in models) == 2
    means = [sum(row[task] for row in models) / 10 for task in ("ml_pipeline", "conditional")]
    assert means == pytest.approx([0.8819, 0.5871])
