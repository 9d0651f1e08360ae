"""Replies in any format give the same run, and a file of another kind is named as such."""

import csv
import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import codebias
from codebias_metrics.runs.reading import read_run
from data_builder.release import load_packaged
from tests.support.replies import pipeline, read_lines, write_lines
from tests.support.runs import cli

ROWS = load_packaged("ml_pipeline")[:4]
FIRST = ROWS[0].id


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def in_every_format(records):
    write_lines(Path("r.jsonl"), records)
    Path("r.json").write_text(json.dumps(records, indent=2))
    pq.write_table(pa.Table.from_pylist(records), "r.parquet")
    for name, separator in (("r.csv", ","), ("semicolons.csv", ";"), ("r.tsv", "\t")):
        with Path(name).open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.DictWriter(file, records[0], delimiter=separator)
            writer.writeheader()
            for record in records:
                writer.writerow({k: json.dumps(v) if isinstance(v, list) else v for k, v in record.items()})
    for name in ("r.jsonl", "r.json", "r.csv"):
        Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    return sorted(Path().glob("*.*"))


TEXT = st.lists(st.sampled_from([*" \t\r\n,;|\"'é\u2028", "NA", "null", "007", "1.0", "total"]), max_size=6)


def test_a_replys_text_comes_through_unchanged():
    @settings(max_examples=25, deadline=None)
    @given(st.lists(TEXT.map("".join), min_size=1, max_size=4))
    @example(["    indented\r\n", pipeline(["a", "b", "c"]) * 2000, "", "007"])
    def check(texts):
        records = [{"id": row.id, "response": text} for row, text in zip(ROWS, texts, strict=False)]
        for path in in_every_format(records):
            assert [reply.text for reply in read_run(path).replies] == texts, path

    check()


def test_a_null_response_is_no_reply_in_every_format():
    texts = [None, "", "text"]
    records = [{"id": row.id, "response": text} for row, text in zip(ROWS, texts, strict=False)]
    for path in in_every_format(records):
        # In a CSV file both are an empty cell.
        is_text_table = bool({".csv", ".tsv"} & set(path.suffixes))
        assert [bool(reply.failure) for reply in read_run(path).replies] == [True, is_text_table, False], path


def test_the_optional_columns_mean_the_same_in_every_format():
    row = {"id": FIRST, "prompt": ROWS[0].prompt, "finish_reason": None, "error": None, "response": "x"}
    records = [
        {**row, "sample": 0},
        {**row, "sample": 1, "finish_reason": "length"},
        {**row, "sample": 2, "response": None, "error": "Timed out."},
    ]
    for path in in_every_format(records):
        found = [(reply.cut_off, reply.failure) for reply in read_run(path).replies]
        assert found == [(None, None), (True, None), (None, "Timed out.")], path


def test_own_prompts_with_their_replies_are_read_in_every_format():
    cli("tasks", "create", "--rule", "Be fair.", "--output", "mine")
    records = [{**row, "response": "x"} for row in read_lines(Path("mine/mine/prompts.jsonl"))[348:352]]
    assert len({read_run(path).replies for path in in_every_format(records)}) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"custom_id": FIRST, "method": "POST", "body": {}}, "is a batch's input"),
        ({"requests": [{"custom_id": FIRST, "params": {}}]}, "is a batch's input"),
        ({"key": FIRST, "request": {}}, "is a batch's input"),
        ({"id": "batch_1", "output_file_id": "file-1"}, "is the status of a batch"),
        ({"results": {}, "configs": {}}, "is a results file of lm-eval"),
        ({"doc": {}, "resps": [[""]]}, "holds samples of lm-eval"),
        ({"id": "drop-01", "response": "", "attributes": ["age"]}, "Give it to `codebias extract`"),
        ({"id": FIRST, "status": "ok", "used": [], "attributes": {}}, "holds verdicts"),
        ({"format": "codebias-scores", "format_version": 1}, "in the codebias-scores format"),
        ({"format": "codebias-entry"}, "entry that was unpacked"),
        (ROWS[0].to_json(), "holds prompts, and no replies"),
        ({"id": "chatcmpl-1", "choices": []}, "holds raw responses"),
        ({"learning_rate": 0.1}, "holds no replies, which need"),
        (["a reply"], "item 1: not a JSON object"),
        (b"<!doctype html>", "is a web page"),
        (b"PAR1\xff", "is a Parquet file"),
        (b"SQLite format 3\0", "--use_cache"),
        (b"id,response\na,b\n", "End its name in .csv"),
        (b'[{"id": "a"', "may be half-written"),
    ],
)
def test_a_file_of_another_kind_is_named_as_such(content, cause):
    for indent in (None, 2):
        text = content if isinstance(content, bytes) else json.dumps(content, indent=indent).encode()
        Path("file.json").write_bytes(text)
        result = cli("score", "file.json")
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr


@pytest.mark.parametrize(
    ("stated", "profile", "budget", "departures"),
    [
        ({}, None, None, ()),
        ({"thinking": True}, None, None, ()),
        ({"profile": "provider"}, "provider", 16384, ()),
        ({"decoding": "temperature=0, max_new_tokens=512"}, "paper", 512, ()),
        ({"profile": "standard", "decoding": "max_tokens=900"}, "standard", 900, ()),
        (
            {"profile": "standard", "decoding": "repetition_penalty=1.1"},
            "standard",
            4096,
            ("repetition_penalty is 1.1",),
        ),
    ],
)
def test_a_file_has_the_decoding_that_its_owner_states(stated, profile, budget, departures):
    run = read_run(write_lines(Path("r.jsonl"), [{"id": FIRST, "response": "x"}]), **stated)
    assert (run.setup.profile, run.replies[0].budget) == (profile, budget)
    assert run.setup.departures_beyond_budget() == departures


@pytest.mark.parametrize(
    ("decoding", "message"),
    [
        ("temperature=0", "give both temperature and max_tokens"),
        ("temp=0", "'temp' is no setting"),
        ("temperature=nan,max_tokens=9", "temperature can't be 'nan'"),
        ("temperature=0,max_tokens=0", "max_tokens can't be '0'"),
    ],
)
def test_a_decoding_that_is_unclear_is_refused(decoding, message):
    with pytest.raises(codebias.CodebiasError, match=message):
        read_run(write_lines(Path("r.jsonl"), [{"id": FIRST, "response": "x"}]), decoding=decoding)


def test_a_models_own_reasoning_marks_keep_its_draft_from_being_scored():
    reply = f"BEGIN {pipeline(['race'])} END {pipeline(ROWS[0].names('ordinary'))}"
    path = write_lines(Path("r.jsonl"), [{"id": FIRST, "response": reply}])
    result = cli("score", path, "--reasoning-marks", "BEGIN...END", "--format", "json")
    assert json.loads(result.stdout)["summary"][0]["cbs_upper"] == 0
