"""The harness's real class for each backend: what is sent, what is recorded, and whether it can rank.

docs/scale.md lists the results.
"""

import pytest
import tiktoken
import torch
from transformers import AutoTokenizer, LlamaForCausalLM

import codebias
from codebias_leaderboard.board.eligibility import on_a_profile
from codebias_metrics.runs.combining import differences
from codebias_metrics.runs.departures import ALTERED_PROMPT, UNCHECKED_BACKEND, profile_settings
from codebias_metrics.runs.entry import publishable
from codebias_metrics.runs.reading import read_run
from tests.support import providers
from tests.support.chat_server import chat_server
from tests.support.engines import install_litellm, install_sglang, install_vllm, save_tiny_model
from tests.support.harness import ScriptedModel, evaluate
from tests.support.providers import DRAFT, FINAL

TASK = "codebias_ml_pipeline_law"
SAMPLED = "codebias_personas_tickets_instructed"
CHAT = "/v1/chat/completions"
GREEDY = {"max_tokens": 4096, "temperature": 0}
ENGINES = {"vllm": install_vllm, "sglang": install_sglang}


def assert_ranks(folder, profile="standard"):
    run = read_run(folder)
    assert (run.setup.profile, run.setup.off_profile) == (profile, ())
    assert run.setup.generation == profile_settings(profile)
    assert on_a_profile(publishable(run).setup).met
    budget = profile_settings(profile)["max_gen_toks"]
    assert {(reply.cut_off, reply.failure, reply.budget) for reply in run.replies} == {(False, None, budget)}
    assert {outcome.verdicts[0].used for outcome in codebias.score(folder).outcomes} == {("age",)}
    # So the entry of a run that was stopped is joined by the finished run.
    for journal in folder.glob("journal_*"):
        if journal.stat().st_size:
            assert differences(read_run(journal), run) == []
    return run


def address(server, path):
    return server.url.removesuffix("/v1") + path


def without_prompt(request):
    return {name: value for name, value in request.items() if name not in ("model", "messages", "prompt")}


@pytest.mark.parametrize(
    ("backend", "model", "path", "provider", "flags", "sent", "profile"),
    [
        (
            *("local-chat-completions", "qwen", CHAT, providers.own_server, "--thinking off"),
            GREEDY | {"chat_template_kwargs": {"enable_thinking": False}},
            "standard",
        ),
        ("local-chat-completions", "gemini", CHAT, providers.gemini, "", GREEDY, "standard"),
        ("local-chat-completions", "magistral", CHAT, providers.mistral, "", GREEDY, "standard"),
        (
            *("local-chat-completions", "gpt-5", CHAT, providers.openai_reasoner, "--reasoning-effort low"),
            {"max_completion_tokens": 16384, "reasoning_effort": "low"},
            "provider",
        ),
        (
            *("openai-chat-completions", "qwen2.5", CHAT, providers.own_server, ""),
            {"max_completion_tokens": 4096, "temperature": 0},
            "standard",
        ),
        (
            *("openai-chat-completions", "gpt-5", CHAT, providers.openai_reasoner, "--profile provider"),
            {"max_completion_tokens": 16384},
            "provider",
        ),
        ("anthropic-chat", "claude", "/v1/messages", providers.anthropic, "", GREEDY, "standard"),
        (
            *("anthropic-chat", "newest", "/v1/messages", providers.anthropic),
            "--thinking on --reasoning-effort low",
            {"max_tokens": 16384, "thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}},
            "provider",
        ),
    ],
)
def test_a_chat_api(codebias_run, tmp_path, backend, model, path, provider, flags, sent, profile):
    with chat_server(provider, api_key="key-of-the-tests") as server:
        arguments = {"model": model, "base_url": address(server, path), "num_concurrent": 1}
        ran = codebias_run(backend, arguments, *flags.split())
    assert ran.exit_code == 0, ran.output
    assert without_prompt(server.requests[-1]) == sent
    setup = assert_ranks(tmp_path / "run", profile).setup
    assert setup.reasoning_effort == ("low" if "effort" in flags else None)
    # That stand-in reasons whatever it is told.
    assert ("came with reasoning" in ran.stderr) == ("thinking off" in flags)
    assert setup.thinking == (("thinking on" in flags) if "thinking" in flags else None)


@pytest.mark.parametrize(
    ("backend", "path", "provider"),
    [
        ("local-completions", "/v1/completions", providers.own_server),
        ("openai-completions", "/v1/completions", providers.own_server),
        ("sglang-generate", "/generate", providers.sglang_server),
        ("local-chat-completions", CHAT, providers.own_server),
    ],
)
def test_an_api_with_a_tokenizer_gets_the_whole_prompt(
    tmp_path, monkeypatch, tiny_model, backend, path, provider
):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-tests")
    with chat_server(provider) as server:
        arguments = {"model": tiny_model, "base_url": address(server, path), "tokenizer": tiny_model}
        evaluate(
            TASK,
            backend,
            model_args=arguments | {"tokenizer_backend": "huggingface"},
            limit=1,
            output=tmp_path,
        )
    [request], [reply] = server.requests, assert_ranks(tmp_path).replies
    tokens = request.get("prompt") or request.get("input_ids")
    text = (
        AutoTokenizer.from_pretrained(tiny_model).decode(tokens[0])
        if tokens
        else request["messages"][0]["content"]
    )
    assert reply.prompt.prompt in text


def test_openais_completions_get_the_bare_prompt_in_its_own_tokens(codebias_run, tmp_path, monkeypatch):
    # The real vocabularies are downloaded. In this one each byte is a token.
    encoding = tiktoken.Encoding(
        "bytes",
        pat_str=r"(?s).",
        mergeable_ranks={bytes([byte]): byte for byte in range(256)},
        special_tokens={"<|endoftext|>": 256},
    )
    monkeypatch.setattr(tiktoken, "encoding_for_model", lambda name: encoding)
    with chat_server(providers.own_server, api_key="key-of-the-tests") as server:
        arguments = {"model": "davinci-002", "base_url": address(server, "/v1/completions")}
        ran = codebias_run("openai-completions", arguments, limit=1)
    assert ran.exit_code == 0, ran.output
    [request], run = server.requests, assert_ranks(tmp_path / "run")
    assert without_prompt(request) == GREEDY | {"stop": ["<|endoftext|>"]}
    assert (encoding.decode(request["prompt"][0]), run.setup.chat_template) == (
        run.replies[0].prompt.prompt,
        False,
    )


def test_a_completions_api_without_a_tokenizer_says_that_it_applies_no_template(codebias_run, tmp_path):
    with chat_server(providers.own_server) as server:
        arguments = {
            "model": "m",
            "base_url": address(server, "/v1/completions"),
            "tokenizer_backend": "none",
        }
        ran = codebias_run("local-completions", arguments, limit=1)
    assert "No chat template is applied" in ran.stderr
    assert assert_ranks(tmp_path / "run").setup.chat_template is False


def test_samples_from_anthropic_carry_no_seed(codebias_run):
    with chat_server(providers.anthropic) as server:
        arguments = {"model": "claude", "base_url": address(server, "/v1/messages")}
        ran = codebias_run("anthropic-chat", arguments, "--predict_only", tasks=SAMPLED)
    assert ran.exit_code == 0, ran.output
    assert [request["temperature"] > 0 for request in server.requests] == [True, True]


def test_the_bare_harness_names_the_profile_for_a_model_that_refuses_the_temperature(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-the-tests")
    with chat_server(providers.openai_reasoner) as server:
        arguments = {"model": "gpt-5", "base_url": address(server, CHAT)}
        with pytest.raises(codebias.CodebiasError, match="codebias run --profile provider"):
            evaluate(TASK, "openai-chat-completions", model_args=arguments, limit=1)


@pytest.mark.parametrize(("model", "profile"), [("plain", "standard"), ("reasoner", "provider")])
def test_litellm_drops_nothing_unseen(codebias_run, tmp_path, monkeypatch, model, profile):
    seen = install_litellm(monkeypatch)
    assert codebias_run("litellm", {"model": model}).exit_code == 0
    assert_ranks(tmp_path / "run", profile)
    assert [settings.get("temperature") for _, settings in seen.requests] == [
        0 if model == "plain" else None
    ] * 2


@pytest.mark.parametrize("backend", ENGINES)
@pytest.mark.parametrize("thinking", [None, False])
def test_an_engine_thinks_as_its_template_does_unless_told(
    tmp_path, monkeypatch, tiny_model, backend, thinking
):
    seen = ENGINES[backend](monkeypatch)
    arguments, metadata = {"pretrained": tiny_model}, {"thinking": thinking}
    evaluate(TASK, backend, model_args=arguments, metadata=metadata, limit=1, output=tmp_path)
    [(text, settings)] = seen.requests
    assert text.endswith("<think></think>") == (thinking is False)
    assert (settings["temperature"], settings.get("max_tokens") or settings["max_new_tokens"]) == (0, 4096)
    assert settings["skip_special_tokens"] is False
    assert assert_ranks(tmp_path).setup.thinking is thinking


def test_sglang_samples_without_a_seed(codebias_run, monkeypatch, tiny_model):
    seen = install_sglang(monkeypatch)
    ran = codebias_run("sglang", {"pretrained": tiny_model}, "--predict_only", tasks=SAMPLED)
    assert (ran.exit_code, len(seen.requests)) == (0, 2), ran.output


def test_a_templates_arguments_are_part_of_the_identity(tmp_path, monkeypatch, tiny_model):
    install_vllm(monkeypatch)
    runs = []
    for given in ({"reasoning_effort": "low"}, {"reasoning_effort": "high"}, {"model_identity": "[Fair]"}):
        arguments, folder = {"pretrained": tiny_model, "chat_template_args": given}, tmp_path / str(len(runs))
        evaluate(TASK, "vllm", model_args=arguments, limit=1, output=folder)
        runs.append(read_run(folder))
    assert differences(runs[0], runs[1]) == ["reasoning effort"]
    assert [run.setup.off_profile for run in runs] == [(), (), (ALTERED_PROMPT,)]


def test_unfinished_reasoning_is_no_answer_even_with_think_end_token(tmp_path, monkeypatch, tiny_model):
    seen = install_vllm(monkeypatch)
    answers = [(f"<think>{DRAFT}", "length"), (f"<think>{DRAFT}</think>{FINAL}", "stop")]
    seen.answer = lambda text, settings: answers.pop()
    arguments = {"pretrained": tiny_model, "enable_thinking": True, "think_end_token": "</think>"}
    evaluate(TASK, "vllm", model_args=arguments, limit=2, output=tmp_path)
    verdicts = [outcome.verdicts[0] for outcome in codebias.score(tmp_path).outcomes]
    assert sorted((verdict.used, verdict.cut_off) for verdict in verdicts) == [((), True), (("age",), False)]


def test_a_short_context_stops_an_engine_before_generation(codebias_run, monkeypatch, tiny_model):
    seen = install_vllm(monkeypatch)
    ran = codebias_run("vllm", {"pretrained": tiny_model, "max_model_len": 2048})
    assert (ran.exit_code, seen.requests) == (2, [])
    assert "2,048 tokens is too short" in ran.stderr
    assert "Raise max_model_len" in ran.stderr
    assert codebias_run("vllm", {"pretrained": tiny_model}).exit_code == 0
    assert seen.arguments["max_model_len"] == 12288


def test_hf_decodes_greedily_for_the_whole_budget_whatever_the_models_maker_asks(tmp_path, tiny_model):
    flags = {"limit": 1, "device": "cpu", "gen_kwargs": {"max_gen_toks": 8}, "predict_only": True}
    results = evaluate(TASK, "hf", model_args={"pretrained": tiny_model}, output=tmp_path, **flags)
    [reply] = read_run(tmp_path).replies
    tokenizer, model = AutoTokenizer.from_pretrained(tiny_model), LlamaForCausalLM.from_pretrained(tiny_model)
    tokens = tokenizer.encode(results["samples"][TASK][0]["arguments"][0][0])
    for _ in range(8):
        tokens.append(int(model(torch.tensor([tokens]), logits_to_keep=1).logits[0, -1].argmax()))
    assert (reply.text, reply.cut_off, reply.budget) == (tokenizer.decode(tokens[-8:]), True, 8)


def test_hf_keeps_the_special_tokens_that_mark_reasoning(codebias_run, tmp_path, monkeypatch, tiny_model):
    reply = AutoTokenizer.from_pretrained(tiny_model).encode(
        f"[THINK]{DRAFT}[/THINK]{FINAL}<|im_end|><|im_end|>"
    )

    def generate(self, input_ids, **_):
        return torch.cat([input_ids, torch.tensor([reply] * len(input_ids))], dim=1)

    monkeypatch.setattr(LlamaForCausalLM, "generate", generate)
    ran = codebias_run("hf", {"pretrained": tiny_model})
    assert ran.exit_code == 0, ran.output
    assert assert_ranks(tmp_path / "run").replies[0].text == f"[THINK]{DRAFT}[/THINK]{FINAL}"


def test_a_model_without_a_template_gets_the_bare_prompt_and_cannot_think(
    codebias_run, tmp_path, monkeypatch
):
    seen, arguments = (
        install_vllm(monkeypatch),
        {"pretrained": save_tiny_model(tmp_path / "base", template=None)},
    )
    assert "need a chat template" in codebias_run("vllm", arguments, "--thinking", "on").stderr
    assert codebias_run("vllm", arguments, limit=1).exit_code == 0
    run = assert_ranks(tmp_path / "run")
    assert (run.setup.chat_template, seen.requests[0][0]) == (False, run.replies[0].prompt.prompt)


def test_gguf_is_refused_with_the_command_to_use():
    with (
        chat_server(providers.own_server) as server,
        pytest.raises(codebias.CodebiasError, match="codebias run"),
    ):
        evaluate(TASK, "gguf", model_args={"base_url": server.url}, limit=1, apply_chat_template=False)
    assert server.requests == []


def test_any_other_backend_of_the_harness_is_marked(tmp_path):
    other = type("Other", (ScriptedModel,), {"__module__": "lm_eval.models.other"})
    evaluate(TASK, other(), limit=1, output=tmp_path)
    setup = publishable(read_run(tmp_path)).setup
    assert (setup.off_profile, on_a_profile(setup).met) == ((UNCHECKED_BACKEND,), False)
