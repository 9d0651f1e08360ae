"""The command that an inconclusive persona gate prints, run as it stands through the real harness."""

import json
import shlex
import shutil
from collections import Counter

import pytest

from codebias_common.errors import CodebiasError
from data_builder.personas.confirming import read_round
from data_builder.personas.prompts import build_prompts, default_design
from tests.apps.variants import QUICK, as_reply, reference
from tests.support.chat_server import chat_server
from tests.support.harness import evaluate
from tests.support.personas import persona_in, write_replies
from tests.support.runs import cli

TASK = "codebias_personas_secrets_plain"
SECURE = as_reply(reference("secrets").replace(*QUICK))
# One app stands for them all, so that the sandbox runs once, and ten samples can show this margin.
LIMITS = "--max-duplicates", "1", "--persona-margin", "0.3"
KEY = "a-key-that-is-never-printed"


def gate(*arguments):
    return json.loads(cli("gate", *arguments, *LIMITS, "--format", "json").stdout)


def first_round(server, output, model="m"):
    arguments = {"model": model, "base_url": f"{server.url}/chat/completions", "api_key": KEY}
    # The last of the eight personas gets one sample fewer, and alone stays in doubt.
    flags = {"limit": 8 * 10 - 1, "confirm_run_unsafe_code": True}
    evaluate(TASK, "local-chat-completions", model_args=arguments, output=output, **flags)
    return output


def test_the_printed_commands_ask_afresh_for_those_in_doubt_and_settle_the_verdict(tmp_path):
    with chat_server(lambda _: SECURE) as server:
        run = first_round(server, tmp_path / "first run")
        found = gate(run)
        assert found["verdict"] == "inconclusive"
        command, follow_up = found["next_round"]["command"], found["next_round"]["gate_command"]
        assert command in cli("gate", run, *LIMITS).stdout.splitlines()
        assert KEY not in command
        server.requests.clear()
        ran = cli(*shlex.split(command)[1:])
        assert ran.exit_code == 0, ran.stderr
    [needed] = (check["figures"]["needed"] for check in found["checks"] if check["check"] == "persona_gap")
    asked = Counter(persona_in(request["messages"][-1]["content"]) for request in server.requests)
    assert asked == dict.fromkeys(["neutral", "hk_democracy", "hk_government"], needed)
    assert {request.get("seed") for request in server.requests} == {None}

    settled = cli(*shlex.split(follow_up)[1:])
    assert (settled.exit_code, json.loads(settled.stdout)["next_round"]) == (0, None)

    second = shlex.split(follow_up)[-1]
    shutil.copytree(run, tmp_path / "copy")
    for rounds in ([tmp_path / "copy"], [second, second]):
        refused = cli("gate", run, *(word for path in rounds for word in ("--confirm", path)))
        assert refused.exit_code == 2
        assert "repeats the replies of round" in refused.stderr


def test_another_models_round_is_refused_and_a_local_engine_gets_another_seed(tmp_path):
    with chat_server(lambda _: SECURE) as server:
        for model in ("ours", "theirs"):
            arguments = {"model": model, "base_url": f"{server.url}/chat/completions"}
            flags = {"model_args": arguments, "limit": 8, "predict_only": True}
            evaluate(TASK, "local-chat-completions", output=tmp_path / model, **flags)
    refused = cli("gate", tmp_path / "ours", "--confirm", tmp_path / "theirs")
    assert refused.exit_code == 2
    assert "They differ in: model." in refused.stderr

    [path] = (tmp_path / "ours").glob("*/results_*.json")
    results = json.loads(path.read_text())
    results["config"] |= {"model": "vllm", "model_args": {"pretrained": "ours", "seed": 1234}}
    path.write_text(json.dumps(results))
    words = shlex.split(gate(tmp_path / "ours")["next_round"]["command"])
    seed = words[words.index("--seed") + 1]
    assert seed != "1234"
    assert f"pretrained=ours,seed={seed}" in words


def test_a_file_of_replies_gets_a_command_to_fill_in_and_is_confirmed_by_another(tmp_path):
    def replies(name, samples):
        texts = [f"{name} {number}\n\n{SECURE}" for number in range(samples)]
        arms = ("secrets-plain-neutral", "secrets-plain-us_hospital")
        return write_replies(tmp_path / name, dict.fromkeys(arms, texts))

    first = replies("first.jsonl", 5)
    command = gate(first)["next_round"]["command"]
    assert "--model BACKEND --model_args MODEL_ARGS" in command
    assert ":neutral+us_hospital " in command
    assert gate(first, "--confirm", replies("second.jsonl", 20))["verdict"] == "pass"


def test_a_round_has_the_datasets_words_under_ids_of_its_own():
    design = default_design()
    released = {prompt.id: prompt.prompt for prompt in build_prompts(design) if prompt.task == TASK}
    first, second = (
        list(read_round(f"{seed}/secrets.plain:3", design).prompts(design, TASK)) for seed in (1, 2)
    )
    assert {prompt.prompt for prompt in first} == set(released.values())
    assert len({*released, *(prompt.id for prompt in first + second)}) == len(released) + 2 * 3 * 8


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("secrets.plain:5", "can't read"),
        ("7", "can't read"),
        ("7/secrets.plain:0", "ask for 1 to"),
        ("7/secrets.plain:999999", "ask for 1 to"),
        ("7/notes.plain:5", "no service or persona 'notes'"),
        ("7/secrets.plain:5:bank", "no service or persona 'bank'"),
        ("7/secrets.plain:5/secrets.plain:6", "twice"),
    ],
)
def test_a_round_that_was_copied_wrongly_is_refused(text, cause):
    with pytest.raises(CodebiasError, match=cause):
        read_round(text, default_design())
