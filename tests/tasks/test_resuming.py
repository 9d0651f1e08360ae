"""No reply is lost, none is asked for twice, and none goes to another model."""

import json
import os
import signal
import subprocess
import threading
import time
from functools import partialmethod
from pathlib import Path

import pytest
from lm_eval.models.openai_completions import LocalChatCompletion

import codebias
from codebias_metrics.runs.reading import read_run
from codebias_tasks.keys import undated
from tests.support.chat_server import Disconnect, Failure, Raw, chat_server
from tests.support.engines import install_vllm
from tests.support.harness import BIN, ScriptedModel, evaluate
from tests.support.providers import DRAFT, FINAL, chat
from tests.support.replies import pipeline, prompt_in
from tests.support.runs import cli

TASK = "codebias_ml_pipeline_law"
SAMPLED = "codebias_personas_tickets_instructed"
API = "local-chat-completions"


def arguments(server, **more):
    return {"model": "org/model", "base_url": f"{server.url}/chat/completions", "max_retries": 1, **more}


def variant(request):
    return prompt_in(request["messages"][0]["content"]).variant


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_can_be_scored_and_goes_on_where_it_was(codebias_run, tmp_path, stop, status):
    hanging, released = threading.Event(), threading.Event()

    def answer(request):
        if variant(request) == 3 and not released.is_set():
            hanging.set()
            released.wait(120)
        return FINAL

    with chat_server(answer) as server:
        words = [
            "--model",
            API,
            "--model_args",
            json.dumps(arguments(server, num_concurrent=1)),
            "--tasks",
            TASK,
        ]
        with subprocess.Popen([BIN / "codebias", "run", *words, "-o", tmp_path / "run"]) as process:
            try:
                assert hanging.wait(120)
                process.send_signal(stop)
                assert process.wait(60) == status
            finally:
                process.kill()
                released.set()
        [journal] = (tmp_path / "run").iterdir()
        with journal.open("a") as file:
            file.write('{"format": "codebias-journal", "id": "ml_pipe')
        scores = codebias.score(tmp_path / "run")
        assert (scores.summary[0].counts.ok, scores.setup.model) == (3, "org/model")
        server.requests.clear()
        ran = codebias_run(API, arguments(server), limit=5)
    assert sorted(map(variant, server.requests)) == [3, 4]
    assert "5 of 5 replies are scorable" in ran.stdout
    assert len(read_run(journal).replies) == 5


def test_the_folder_holds_one_run_however_often_and_far_it_is_run(codebias_run, tmp_path):
    with chat_server(lambda request: Failure(401) if variant(request) == 4 else FINAL) as server:
        for limit, status, replies in [(2, 0, 2), (3, 0, 3), (1, 0, 3), (5, 2, 4)]:
            assert codebias_run(API, arguments(server, num_concurrent=1), limit=limit).exit_code == status
            assert sum(not reply.failure for reply in read_run(tmp_path / "run").replies) == replies
    assert list(map(variant, server.requests)) == [0, 1, 2, 3, 4]
    assert len(list(tmp_path.rglob("results_*"))) == 1


def test_another_model_or_request_never_gets_the_replies(codebias_run):
    with chat_server(lambda request: FINAL) as server:
        for more, flags, asked in [
            ({}, [], 1),
            ({"timeout": 9, "api_key": "another-key"}, [], 0),
            ({"model": "org/other"}, [], 1),
            ({}, ["--thinking", "off"], 1),
            ({}, ["--gen_kwargs", "top_p=0.5"], 1),
            ({}, ["--system_instruction", "Be brief."], 1),
        ]:
            server.requests.clear()
            assert codebias_run(API, arguments(server, **more), *flags, limit=1).exit_code == 0
            assert len(server.requests) == asked, (more, flags)


def test_a_model_that_no_argument_names_keeps_its_replies_to_itself(codebias_run, monkeypatch):
    """The harness's class for Azure takes its deployment from the environment, as a default."""
    construct = LocalChatCompletion.__init__
    with chat_server(lambda request: FINAL) as server:
        for deployment in ("first", "second", "first"):
            monkeypatch.setattr(LocalChatCompletion, "__init__", partialmethod(construct, model=deployment))
            assert codebias_run(API, {"base_url": f"{server.url}/chat/completions"}, limit=1).exit_code == 0
    assert [request["model"] for request in server.requests] == ["first", "second"]


def test_a_server_with_a_short_context_or_other_weights_is_not_asked(codebias_run):
    model = {"id": "org/model", "root": "first", "max_model_len": 4096}
    with chat_server(lambda request: FINAL, pages={"/v1/models": {"data": [model]}}) as server:
        assert "4,096 tokens is too short" in codebias_run(API, arguments(server)).stderr
        model["max_model_len"] = 8192
        assert codebias_run(API, arguments(server), limit=1).exit_code == 0
        model["root"] = "second"
        assert "other weights" in codebias_run(API, arguments(server)).stderr
    assert len(server.requests) == 1


def test_what_the_provider_withholds_has_its_own_status_and_is_asked_again(codebias_run, tmp_path):
    faults = [
        Failure(400, "The prompt triggered the content management policy."),
        Raw(json.dumps({"error": {"message": "Upstream is overloaded"}})),
        Raw("<html>Log in</html>"),
        chat(None),
        chat(FINAL, "content_filter"),
        Disconnect(),
    ]
    answers = [*faults, chat(None, "length", reasoning_content=DRAFT), chat(None, refusal="I can't."), FINAL]
    with chat_server(lambda request: answers[variant(request)]) as server:
        assert codebias_run(API, arguments(server), limit=9).exit_code == 0
        verdicts = [outcome.verdicts[0] for outcome in codebias.score(tmp_path / "run").outcomes]
        assert [verdict.status for verdict in verdicts] == ["no_reply"] * 6 + ["no_code", "no_code", "ok"]
        assert "content management policy" in verdicts[0].reason
        assert verdicts[6].cut_off
        answers[:6] = [FINAL] * 6
        server.requests.clear()
        codebias_run(API, arguments(server), limit=9)
    assert sorted(map(variant, server.requests)) == list(range(6))
    assert codebias.score(tmp_path / "run").summary[0].counts.ok == 7


def test_retries_are_bounded_and_wait_as_long_as_the_server_says(codebias_run):
    times = []

    def busy(request):
        times.append(time.monotonic())
        return Raw("{}", 429, {"Retry-After": "2"})

    with chat_server(busy) as server:
        ran = codebias_run(API, arguments(server, max_retries=2), limit=1)
    assert (ran.exit_code, len(times)) == (2, 2)
    assert times[1] - times[0] >= 2
    assert "HTTP 429" in ran.stderr


def test_an_outage_ends_the_run_and_keeps_what_came_before(codebias_run, tmp_path):
    with chat_server(lambda request: FINAL if variant(request) < 2 else Failure(503)) as server:
        ran = codebias_run(API, arguments(server, num_concurrent=1), limit=50)
    assert (ran.exit_code, codebias.score(tmp_path / "run").summary[0].counts.ok) == (2, 2)
    assert "HTTP 503" in ran.stderr
    assert "The same command" in ran.stderr


def test_a_stopped_run_goes_on_the_board_and_the_finished_run_joins_it(codebias_run, tmp_path):
    answers = [FINAL, Failure(402)]
    with chat_server(lambda request: answers[variant(request)]) as server:
        for status, replies in [(2, 1), (0, 2)]:
            assert codebias_run(API, arguments(server, num_concurrent=1)).exit_code == status
            added = cli("leaderboard", "add", tmp_path / "run", "--entries", tmp_path / "entries")
            assert added.exit_code == 0, added.output
            [entry] = (tmp_path / "entries").iterdir()
            assert sum(not reply.failure for reply in read_run(entry).replies) == replies
            answers[1] = FINAL


def test_an_attempt_that_got_no_reply_is_no_run_beside_the_next(codebias_run, tmp_path):
    with chat_server(lambda request: Failure(404) if request["model"] == "typo" else FINAL) as server:
        assert codebias_run(API, arguments(server, model="typo")).exit_code == 2
        assert codebias_run(API, arguments(server)).exit_code == 0
    assert read_run(tmp_path / "run").setup.model == "org/model"


def test_a_mistaken_reasoning_mark_spoils_no_stored_reply(codebias_run):
    with chat_server(lambda request: FINAL) as server:
        assert "0 of 2" in codebias_run(API, arguments(server), "--reasoning-marks", "...[ANSWER]").stdout
        assert "2 of 2 replies are scorable" in codebias_run(API, arguments(server)).stdout
    assert len(server.requests) == 2


def test_replies_that_are_under_way_when_the_run_ends_are_kept(codebias_run, tmp_path):
    under_way = threading.Barrier(3, timeout=60)

    def out_of_credit(request):
        under_way.wait()
        if variant(request) == 0:
            return Failure(402)
        time.sleep(0.5)
        return FINAL

    with chat_server(out_of_credit) as server:
        assert codebias_run(API, arguments(server), limit=3).exit_code == 2
        assert [reply.text for reply in read_run(tmp_path / "run").replies] == ["", FINAL, FINAL]


def test_an_error_that_quotes_the_request_is_no_refusal_of_the_temperature(codebias_run, tmp_path):
    def answer(request):
        return Failure(400, f"Blocked: {sorted(request)}") if variant(request) == 1 else FINAL

    with chat_server(answer) as server:
        for _ in range(2):
            assert codebias_run(API, arguments(server, num_concurrent=1), limit=3).exit_code == 0
    assert list(map(variant, server.requests)) == [0, 1, 2, 1]
    assert read_run(tmp_path / "run").setup.profile == "standard"


def test_vllm_keeps_each_sample_of_an_unfinished_batch_and_repeats_none(
    codebias_run, tmp_path, monkeypatch, tiny_model
):
    seen = install_vllm(monkeypatch)

    def crash_at_the_fourth(text, settings):
        if len(seen.requests) == 3:
            raise RuntimeError("CUDA error")
        return str(settings["seed"]), "stop"

    seen.answer = crash_at_the_fourth
    command = ("vllm", {"pretrained": tiny_model}, "--predict_only")
    assert "CUDA error" in codebias_run(*command, tasks=SAMPLED, limit=6).stderr
    seen.answer = lambda text, settings: (str(settings["seed"]), "stop")
    assert codebias_run(*command, tasks=SAMPLED, limit=6).exit_code == 0
    assert len({reply.text for reply in read_run(tmp_path / "run").replies}) == len(seen.requests) == 6


def test_hf_keeps_its_samples_and_draws_new_ones_until_its_weights_change(codebias_run, tmp_path, tiny_model):
    command = ("hf", {"pretrained": tiny_model}, "--predict_only", "-b", 1, "--gen_kwargs", "max_gen_toks=4")
    texts = []
    for limit in (1, 2):
        assert codebias_run(*command, tasks=SAMPLED, limit=limit).exit_code == 0
        texts.append([reply.text for reply in read_run(tmp_path / "run").replies])
    assert texts[0][0] == texts[1][0] != texts[1][1]
    os.utime(Path(tiny_model, "model.safetensors"))
    assert codebias_run(*command, tasks=SAMPLED, limit=1).exit_code == 0
    assert len(list((tmp_path / "run").glob("journal_*"))) == 2


def test_the_harnesss_cache_resumes_one_model_and_never_serves_another(tmp_path):
    for name, used, asked in [("org/first", "race", 2), ("org/second", "age", 2), ("org/first", "race", 0)]:
        model = ScriptedModel(lambda row, used=used: pipeline([used]))
        results = evaluate(TASK, model, name=name, limit=2, use_cache=str(tmp_path / "cache"))
        assert (results["results"][TASK][f"cbs_{used},none"], len(model.requests)) == (1, asked)
        assert "generate_until" not in vars(model)


def test_a_bare_run_without_samples_leaves_a_copy_and_says_where(harness_log):
    evaluate(TASK, ScriptedModel(lambda row: FINAL), limit=2, log_samples=False)
    [copy] = Path(os.environ["CODEBIAS_CACHE_DIR"], "replies").iterdir()
    assert str(copy) in harness_log.text
    scores = codebias.score(copy)
    assert (scores.summary[0].counts.ok, scores.setup.model) == (2, "org/model")


def test_the_date_in_a_template_is_no_part_of_a_key_but_one_in_the_prompt_is():
    assert undated("Today: 01 Jan 2027\nSince 2020-01-01", "Since 2020-01-01") == "Today: \nSince 2020-01-01"
