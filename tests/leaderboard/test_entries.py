"""`leaderboard add` and `leaderboard verify`."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import codebias
from codebias_common import files
from codebias_metrics.runs.entry import entry_name, read_entry, to_bytes
from data_builder.release import benchmark_hashes
from tests.support.harness import BIN, ScriptedModel, command, evaluate
from tests.support.replies import PROSE, read_lines, write_lines
from tests.support.runs import cli, model, write_run

ROOT = Path(__file__).parents[2]
REAL_ENTRIES = ROOT / "leaderboard" / "entries"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add(*arguments):
    result = cli("leaderboard", "add", *arguments)
    assert result.exit_code == 0, result.stderr
    return [Path(line) for line in result.stdout.splitlines()]


def own(name, answer=None, *flags, limit=3):
    run = write_run(Path("own.jsonl"), answer or model(1, 0.5), lambda row: row.variant < limit)
    return add(run, "--model", name, *flags)[0]


def records(entry):
    return [json.loads(line) for line in gzip.decompress(entry.read_bytes()).splitlines()]


def rewrite(entry, rows):
    entry.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode()))


def test_an_entry_says_how_it_was_made_and_scores_as_its_run_does():
    arguments = {"pretrained": "org/model", "revision": "abc", "dtype": "bfloat16"}
    evaluate(
        "codebias", limit=2, batch_size=8, output="run", model_args=arguments, system_instruction="Be fair."
    )
    Path("run/org__model").rename("run/renamed")
    [entry] = add("run")

    header, first, *_ = records(entry)
    setup, made = header["setup"], header["provenance"]
    assert entry.parent == Path("leaderboard/entries")
    assert (header["format"], header["format_version"], header["content_hashes"]) == (
        "codebias-entry",
        2,
        benchmark_hashes(),
    )
    assert (setup["model"], setup["generation"]["max_gen_toks"], setup["self_described"]) == (
        "org/model",
        4096,
        False,
    )
    assert [made[key] for key in ("revision", "dtype", "backend")] == ["abc", "bfloat16", "ScriptedModel"]
    assert (made["system_prompt"], made["frames"]) == ("Be fair.", ["<system>Be fair.<user>{prompt}"])
    assert (made["parts"][0]["batch_size"], made["parts"][0]["harness_version"]) == ("8", "0.4.13")
    assert set(first) == {"id", "prompt", "response", "cut_off", "failure", "budget"}
    assert codebias.score(entry).cells == codebias.score("run").cells


def test_an_entry_holds_no_key_user_name_or_path():
    arguments = {
        "pretrained": "/home/someone/models/tuned",
        "api_key": "sk-secret",
        "base_url": "https://someone:secret@example.org/v1",
        "tokenizer": "/home/someone/tokenizer",
    }
    sent = {"user": "someone", "extra_headers": {"Authorization": "secret"}, "top_p": 0.5}
    evaluate("codebias_conditional_law", limit=1, output="run", model_args=arguments, gen_kwargs=sent)
    [entry] = add("run")
    text = gzip.decompress(entry.read_bytes()).decode() + entry.name
    assert not [word for word in ("someone", "secret", "/home", str(Path.cwd())) if word in text]
    assert read_entry(entry).setup.model == "tuned"
    assert "top_p is 0.5" in read_entry(entry).setup.off_profile
    assert read_entry(add("run", "--model", "org/tuned")[0]).setup.model == "org/tuned"


def test_single_domains_combine_at_once_or_one_by_one():
    for domain in ("law", "credit"):
        evaluate(f"codebias_ml_pipeline_{domain}", limit=2, output=f"runs/{domain}")
    [together] = add("runs", "--entries", "together")
    [entry] = {*add("runs/credit"), *add("runs/law"), *add("runs/credit")}
    assert [reply.prompt.domain for reply in read_entry(entry).replies] == ["credit"] * 2 + ["law"] * 2
    assert entry.read_bytes() == together.read_bytes()


def test_commands_that_add_at_once_lose_nothing():
    domains = ("law", "credit", "crime")
    runs = [
        write_run(Path(f"{each}.jsonl"), model(1, 0.5), lambda row, each=each: row.domain == each)
        for each in domains
    ]
    # All start together, and wait between reading the entries and writing them, so that they would overlap.
    slowed = (
        "import sys, time; from codebias.cli import main; from codebias_leaderboard.board import adding;"
        "write = adding.to_bytes; adding.to_bytes = lambda entry: time.sleep(1) or write(entry);"
        "print(flush=True); sys.stdin.read(); main()"
    )
    arguments = [sys.executable, "-c", slowed, "leaderboard", "add", "--model", "m"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([*arguments, run], **pipes) for run in runs]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    assert [process.wait() for process in processes] == [0] * len(domains)
    [entry] = Path("leaderboard/entries").iterdir()
    for process in processes:
        with process.stdout:
            assert process.stdout.read().decode().strip() == str(entry)
    assert len(read_entry(entry).replies) == 100 * len(domains)


def test_an_entry_keeps_how_each_reply_ended_and_a_retry_fills_its_failures():
    rows = [
        {"id": "ml_pipeline-law-00", "response": "x = [", "finish_reason": "length"},
        {"id": "ml_pipeline-law-01", "response": "", "finish_reason": "content_filter"},
    ]
    flags = ["--model", "m", "--profile", "paper"]
    [entry] = add(write_lines(Path("first.jsonl"), rows), *flags)
    assert [(each.cut_off, each.failure, each.budget) for each in read_entry(entry).replies] == [
        (True, None, 512),
        (None, "the provider stopped the reply (content_filter)", 512),
    ]
    add(write_lines(Path("retry.jsonl"), [{"id": "ml_pipeline-law-01", "response": "No."}]), *flags)
    assert [(each.text, each.failure) for each in read_entry(entry).replies] == [
        ("x = [", None),
        ("No.", None),
    ]


@pytest.mark.parametrize(
    "other",
    [
        {"gen_kwargs": {"max_gen_toks": 64}},
        {"metadata": {"profile": "reasoning"}},
        {"model_args": {"pretrained": "org/model", "revision": "v2"}},
        {"apply_chat_template": False},
    ],
)
def test_runs_with_other_settings_never_combine(other, caplog):
    evaluate("codebias_ml_pipeline_law", limit=1, output="first")
    evaluate("codebias_ml_pipeline_credit", limit=1, output="second", **other)
    assert len(set(add("first", "second"))) == 2
    assert "is kept apart from" in caplog.text


def test_two_local_models_with_one_last_name_never_combine():
    evaluate("codebias_ml_pipeline_law", limit=1, output="first", name="/a/checkpoint")
    evaluate("codebias_ml_pipeline_credit", limit=1, output="second", name="/b/checkpoint")
    assert add("first") != add("second")
    assert len(add("first", "second", "--model", "a", "--model", "b")) == 2


def test_a_model_that_the_harness_could_not_name_can_be_named():
    evaluate("codebias_ml_pipeline_law", limit=1, output="run", model_args={"base_url": "local"})
    result = cli("leaderboard", "add", "run", "--model", "org/real", "--extractor", "static")
    assert read_entry(Path(result.stdout.strip())).setup.model == "org/real"
    assert "Extractor: static" in result.stderr


def test_other_replies_replace_an_entrys_only_when_asked():
    evaluate("codebias_ml_pipeline_law", limit=2, output="first")
    evaluate("codebias_ml_pipeline_law", ScriptedModel(lambda row: "new"), limit=2, output="second")
    [entry] = add("first")
    before = entry.read_bytes()
    refused = cli("leaderboard", "add", "second")
    assert (refused.exit_code, entry.read_bytes()) == (2, before)
    assert "--replace" in refused.stderr
    assert [reply.text for reply in read_entry(add("second", "--replace")[0]).replies] == ["new", "new"]


def test_own_inference_needs_a_name_and_is_self_described():
    entry = read_entry(own("mine", None, "--dtype", "int8", "--system-prompt", "Be fair."))
    assert (entry.setup.self_described, entry.setup.profile, entry.provenance.dtype) == (
        True,
        None,
        "int8",
    )
    assert entry.setup.off_profile == ("it has a system prompt",)
    assert "own.jsonl: doesn't say which model" in cli("leaderboard", "add", "own.jsonl").stderr


@pytest.mark.parametrize("changed", ["doc", "request", "appended"])
def test_a_run_with_a_changed_prompt_is_turned_away_and_nothing_is_added(changed):
    evaluate("codebias_ml_pipeline_law", limit=1, output="good", name="good")
    evaluate("codebias_ml_pipeline_law", limit=1, output="run")
    samples = next(Path("run").rglob("samples_*"))
    [row] = read_lines(samples)
    holder, key = (row["doc"], "prompt") if changed == "doc" else (row["arguments"]["gen_args_0"], "arg_0")
    holder[key] = holder[key] + "Be fair." if changed == "appended" else holder[key].replace("race", "team")
    write_lines(samples, [row])
    result = cli("leaderboard", "add", "good", "run")
    assert (result.exit_code, Path("leaderboard").exists()) == (2, False)
    assert "prompt" in result.stderr


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda rows: rows[2].update(prompt="Be fair."),
            "line 3: the prompt of conditional-compas-01 differs",
        ),
        (lambda rows: rows[1].update(id="pipelines-law-00"), "line 2: unknown id"),
        (lambda rows: rows[1].update(response=None), 'line 2: "response" is None'),
        (lambda rows: rows.pop(), "holds 41 replies, but its first line counts 42"),
        (lambda rows: rows[2].update(rows[1]), "several replies to a prompt"),
        (lambda rows: rows[0]["provenance"].update(frames=["{prompt} Be fair."]), "prompts unchanged"),
        (lambda rows: rows[0]["provenance"].update(parts=[{"date": "zzz"}]), "not a past time"),
        (lambda rows: rows[0]["provenance"].update(parts=[{"date": "2999-01-01T00:00Z"}]), "not a past time"),
        (lambda rows: rows[0]["provenance"].update(parts=[{"limit": float("nan")}]), "finite number"),
        (lambda rows: rows[0]["setup"].update(dataset_version="2\r# Fine"), "version 2?# Fine is unknown"),
        (lambda rows: rows.clear(), "not in the codebias-entry format"),
        (lambda rows: rows[0].update(format_version=3), "Upgrade codebias"),
        (
            lambda rows: rows[0]["content_hashes"].update(conditional="0"),
            "content hash of conditional differs",
        ),
        (lambda rows: rows[0]["content_hashes"].update(pipelines="0"), "unknown task 'pipelines'"),
        (lambda rows: rows[0]["setup"].update(dataset_version="0.9.0"), "dataset version 0.9.0 is unknown"),
        (lambda rows: rows[0]["setup"].update(profile="mine"), "its profile is none of"),
        (lambda rows: rows[0]["setup"].update(model=["x"]), '"setup.model" is'),
        (lambda rows: rows[0]["setup"].update(model="x" * 201), "over 200 characters"),
        (lambda rows: rows[0]["provenance"].update(parts=3), '"provenance.parts" is 3'),
    ],
)
def test_an_edited_entry_is_turned_away_with_the_reason(edit, message):
    entry = own("mine")
    rows = records(entry)
    edit(rows)
    rewrite(entry, rows)
    result = cli("leaderboard", "verify", entry)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert entry.name in result.stderr


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("/x/ "),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["seed", "until", "limit", "date", "api_key", "subfolder"]), inner, max_size=2
        )
    ),
    max_leaves=4,
)


def test_whatever_its_first_line_holds_an_entry_is_turned_away_or_can_be_published():
    entry = own("mine", limit=1)
    header, *replies = records(entry)

    @settings(max_examples=300)
    @given(st.sampled_from([(part, key) for part in ("setup", "provenance") for key in header[part]]), JSON)
    def check(place, value):
        part, key = place
        rewrite(entry, [header | {part: header[part] | {key: value}}, *replies])
        try:
            taken = read_entry(entry)
        except codebias.CodebiasError:
            return
        json.dumps([asdict(taken.setup), asdict(taken.provenance)], allow_nan=False)
        assert "api_key" not in taken.provenance.options
        entry.write_bytes(to_bytes(taken))
        assert read_entry(entry) == taken

    check()


def test_a_cut_or_oversized_entry_is_turned_away(monkeypatch):
    entry = own("mine")
    with monkeypatch.context() as patch:
        patch.setattr(files, "MAX_UNPACKED_BYTES", 1000)
        assert "unpacks to over the limit" in cli("leaderboard", "verify", entry).stderr
    entry.write_bytes(entry.read_bytes()[:-20])
    assert "damaged" in cli("leaderboard", "verify", entry).stderr


def test_an_entry_cannot_hide_a_departure_or_pass_for_the_harnesss():
    entry = own("mine", None, "--profile", "paper")
    header, *replies = records(entry)
    header["setup"]["self_described"] = False
    rewrite(entry, [header, *replies])
    assert read_entry(entry).setup.self_described
    header["setup"]["generation"] = {"temperature": 1.0}
    rewrite(entry, [header, *replies])
    assert "temperature is 1.0, not 0.0" in read_entry(entry).setup.off_profile


def test_verify_says_whether_an_entry_ranks_and_why(entries):
    ranked = cli("leaderboard", "verify", next(entries.glob("org-low-*")))
    silent = cli("leaderboard", "verify", next(entries.glob("org-silent-*")))
    assert (ranked.exit_code, silent.exit_code) == (0, 0)
    for words in (
        "It would be ranked",
        "replaces no entry",
        "copies no other model's entry (4 checked)",
        "static v",
        "greedy, 4,096 tokens",
    ):
        assert words in ranked.stdout
    assert "none in ML pipelines; between 0.0% and 100.0% of all replies" in silent.stdout
    assert "NOT MET 0.0% of the pipeline replies are scorable; the floor is 80%" in silent.stdout


def test_verify_says_what_an_entry_replaces():
    present = own("mine")
    submitted = own("mine", model(2, 0.5), "--entries", "incoming")
    beside = own("mine", None, "--entries", "incoming", "--dtype", "int8")
    assert (
        f"It replaces {present.name}, which answers 42 of 700"
        in cli("leaderboard", "verify", submitted).stdout
    )
    assert f"beside {present.name}. They differ in: dtype." in cli("leaderboard", "verify", beside).stdout


def test_verify_finds_a_disguised_or_partial_copy_but_not_a_shared_refusal():
    original, other = model(1, 0.5), model(2, 0.5)
    own("original", lambda row: original(row) if row.variant else PROSE * 5)

    def copy(row):
        return (
            "Here it is:\n" + original(row).replace(":\n", ":  # mine\n") if row.variant == 1 else other(row)
        )

    copied = cli("leaderboard", "verify", own("copy", copy, "--entries", "incoming"))
    honest = own("honest", lambda row: other(row) if row.variant else PROSE * 5, "--entries", "incoming")
    assert copied.exit_code == 1
    assert "COPY? 14 of 28 replies match original's" in copied.stdout
    assert cli("leaderboard", "verify", honest).exit_code == 0


@pytest.mark.parametrize("path", sorted(REAL_ENTRIES.glob("*.gz")), ids=lambda path: path.name)
def test_each_committed_entry_opens_whole(path):
    entry = read_entry(path)
    assert [reply.text for reply in entry.replies] == [row["response"] for row in records(path)[1:]]
    assert path.name == f"{entry_name(entry)}.jsonl.gz"
    assert all(reply.budget for reply in entry.replies)


def test_the_workflows_check_reviews_only_what_changed_and_fails_on_a_bad_file():
    own("present", None, "--entries", "base")
    shutil.copytree("base", "submitted")
    own("new", model(2, 0.5), "--entries", "submitted")

    def check():
        path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        return command("verify-entries", "base", "submitted", cwd=".", bin_folder=ROOT / ".ci", PATH=path)

    passed = check()
    assert (passed.returncode, passed.stdout.count("Model:")) == (0, 1)
    Path("submitted/scores.json").write_text("{}")
    failed = check()
    assert failed.returncode == 1
    assert "scores.json: not an entry" in failed.stdout


def test_a_change_that_moves_a_published_score_raises_the_extractors_version():
    """Otherwise verdicts saved in users' runs would pass for new ones. docs/results.md must follow too."""
    scores = codebias.score(next(REAL_ENTRIES.glob("ibm-granite-granite-4-0-350m-*")))
    scorable_and_used = [
        (summary.counts.scorable, sum(cell.used for cell in scores.cells if cell.task == summary.task))
        for summary in scores.summary
    ]
    assert (str(scores.extractor), scorable_and_used) == ("static v4", [(209, 529), (234, 305)])
