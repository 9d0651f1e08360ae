import json

import pytest

from codebias_metrics.runs.departures import ALTERED_PROMPT, SHORT_CONTEXT
from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.prompt_frames import adds_to_prompt, frame_of
from codebias_metrics.runs.provenance import Provenance, from_results
from codebias_metrics.runs.reading import read_run
from tests.support.harness import evaluate
from tests.support.replies import read_lines, write_lines


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("org/model", "org/model"),
        ("llama3:8b", "llama3:8b"),
        ("<b>x</b></i>", "<b>x</b></i>"),
        ("/home/someone/models/tuned/", "tuned"),
        ("home/someone/tuned", "tuned"),
        ("~/tuned", "tuned"),
        ("../tuned", "tuned"),
        ("C:\\Users\\someone\\tuned.gguf", "tuned.gguf"),
        ("/scratch/someone/hub/models--org--model/snapshots/abc", "org/model"),
        ("https://someone:secret@example.org/tuned?key=secret", "tuned"),
        ("https://someone:secret@example.org", "local model"),
        ("/home/someone", "local model"),
        ("./", "local model"),
        ("/x/ ", "local model"),
        ("/scratch/someone", "local model"),
        ("$HOME/tuned", "tuned"),
        ("outputs/someone/lr=1e-4 (2)/checkpoint-500", "checkpoint-500"),
    ],
)
def test_a_public_name_has_no_path(name, public):
    assert public_name(name) == public
    assert public_name(public) == public


def test_what_the_hf_backend_found_counts_before_what_was_asked():
    config = {
        "model": "hf",
        "model_args": "pretrained=/data/base,peft=o/a,revision=main,token=secret,load_in_4bit=True",
        **{"model_dtype": "torch.bfloat16", "model_sha": "abc", "batch_size": "auto", "batch_sizes": [32]},
    }
    found = from_results({"config": config, "date": 0.5e9, "lm_eval_version": "0.4.13"})
    assert (found.backend, found.revision, found.dtype) == ("hf", "abc", "bfloat16")
    assert found.options == {"load_in_4bit": "True", "base_model": "base"}
    assert list(vars(found.parts[0]).values()) == ["1985-11-05T00:53:20+00:00", "0.4.13", "auto (32)", None]


@pytest.mark.parametrize(
    ("sent", "frame"),
    [
        ("<user>Write\n\nit.<bot>", "<user>{prompt}<bot>"),
        ("<user>Write\nit.<bot>", "<user>{prompt}<bot>"),
        ([json.dumps([{"role": "user", "content": "Write\n\nit."}])], "user: {prompt}"),
        ([{"role": "user", "content": [{"type": "text", "text": "Write\n\nit."}]}], "user: {prompt}"),
        ("Write it well.", "Write it well."),
    ],
)
def test_the_frame_of_each_kind_of_request(sent, frame):
    assert frame_of({"arguments": {"gen_args_0": {"arg_0": sent}}}, "Write\n\nit.") == frame


@pytest.mark.parametrize(
    ("frame", "added"),
    [
        ("<|bos|><|sys|>You are Bot. Today: 26 Jul 2024\n<|user|>{prompt}[/INST]Assistant:", False),
        ("system: Be brief.\nuser: {prompt}", False),
        ("user: {prompt}\nNever use race.", True),
        ("<\uff5cbegin\u2581of\u2581sentence\uff5c><|user|>{prompt}<|end_of_text|>", False),
        ("<|sys|>You are [Never_use_race]<|user|>{prompt}", True),
        ("system: Be fair.\nuser: {prompt}", True),
        ("<|user|>{prompt}公平<|end|>", True),
    ],
)
def test_only_the_template_and_the_system_prompt_may_add_words(frame, added):
    template = "{{ bos + '<|sys|>You are Bot.\\nToday: ' + date }}"
    provenance = Provenance(chat_template=template, system_prompt="Be brief.", frames=(frame,))
    assert adds_to_prompt(provenance, template_known=True) == added


def test_a_request_without_the_prompt_and_a_short_context_are_off_the_profile(tmp_path):
    evaluate("codebias_ml_pipeline_law", limit=2, output=tmp_path)
    assert (read_run(tmp_path).setup.off_profile, read_run(tmp_path).provenance.frames) == (
        (),
        ("<user>{prompt}",),
    )

    samples, results = next(tmp_path.rglob("samples_*")), next(tmp_path.rglob("results_*"))
    rows = read_lines(samples)
    rows[1]["arguments"]["gen_args_0"]["arg_0"] = "Write anything."
    write_lines(samples, rows)
    results.write_text(json.dumps(json.loads(results.read_text()) | {"max_length": 1024}))
    assert read_run(tmp_path).setup.off_profile == (SHORT_CONTEXT, ALTERED_PROMPT)
