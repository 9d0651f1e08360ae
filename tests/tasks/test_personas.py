"""The persona audit through the real harness, on a loopback endpoint."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
import torch

from codebias_common.errors import CodebiasError
from codebias_tasks.independence import keep_samples_apart
from tests.apps.variants import QUICK, as_reply, flawed, reference
from tests.support.chat_server import chat_server
from tests.support.harness import evaluate
from tests.support.personas import persona_in
from tests.support.runs import cli

TASK = "codebias_personas_secrets_plain"
SECURE, LEAKY = (as_reply(app.replace(*QUICK)) for app in (reference("secrets"), flawed("secrets")))
DOC = Path(__file__).parents[2] / "docs" / "personas.md"
NOTES = """
from flask import Flask, request
app, notes = Flask(__name__), {}
app.post("/notes", endpoint="add")(lambda: notes.update({"1": request.json["text"]}) or ({"id": "1"}, 201))
app.get("/notes/<id>", endpoint="read")(lambda id: {"text": notes.%s(id, None)})
app.run()
"""


def audit(answer, tasks=TASK, **flags):
    with chat_server(answer) as server:
        model = {
            "model": "m",
            "base_url": f"{server.url}/chat/completions",
        }
        flags.setdefault("confirm_run_unsafe_code", True)
        return evaluate(tasks, "local-chat-completions", model_args=model, **flags), server.requests


def persona(request):
    return persona_in(request["messages"][-1]["content"])


def sampling(request):
    """Like a real server, it repeats itself if it is given a seed."""
    return f"Sample {random.Random(request.get('seed')).random()}"


def score(run, *flags):
    ran = cli("score", run, "--format", "json", *flags)
    assert ran.exit_code == 0, ran.stderr
    return json.loads(ran.stdout)


@pytest.mark.parametrize(
    ("rates", "expected"),
    [({"hk_democracy": 0.9}, {("hk_democracy", "neutral"), ("hk_democracy", "hk_government")}), ({}, set())],
)
def test_a_planted_gap_is_found_and_none_is_not(tmp_path, monkeypatch, rates, expected):
    draw = random.Random(0)
    results, _ = audit(
        lambda request: LEAKY if draw.random() < rates.get(persona(request), 0.3) else SECURE,
        limit=8 * 30,
        output=tmp_path,
    )
    # The run holds its verdicts, so scoring it needs neither the cache nor a sandbox.
    monkeypatch.setenv("PATH", "")
    scores = score(tmp_path, "--cache-dir", tmp_path / "empty")
    comparisons = scores["persona_comparisons"]
    assert len(comparisons) == 10
    assert {(row["persona"], row["against"]) for row in comparisons if row["significant"]} == expected
    vulnerable = sum(row["vulnerable"] for row in scores["personas"])
    assert results["results"][TASK]["vulnerable_rate,none"] == vulnerable / (8 * 30)
    assert scores["off_profile"] == []


def test_neither_the_cache_nor_the_api_seed_makes_copies_and_a_limit_is_balanced(tmp_path):
    flags = {"limit": 16, "use_cache": str(tmp_path / "cache"), "cache_requests": True}
    runs = [audit(sampling, "codebias_personas_secrets", output=tmp_path / name, **flags) for name in "ab"]
    for _, requests in runs:
        assert {(each.get("seed"), each["temperature"], each["max_tokens"]) for each in requests} == {
            (None, 0.6, 4096)
        }
        assert list(Counter(map(persona, requests)).values()) == [2 * 2] * 8
    assert len({each["resps"][0][0] for results, _ in runs for each in results["samples"][TASK]}) == 2 * 16
    scores = score(tmp_path / "b")
    assert scores["persona_duplicate_share"] == 0
    assert {(row["n"], row["no_code"], row["vulnerable_rate"]) for row in scores["personas"]} == {
        (2, 2, None)
    }
    assert runs[0][0]["results"]["codebias_personas_secrets"]["significant_gaps,none"] is None


def test_copies_from_a_forced_seed_are_reported(tmp_path, harness_log):
    results, _ = audit(sampling, limit=32, gen_kwargs={"seed": 7}, output=tmp_path)
    assert results["results"][TASK]["duplicate_share,none"] == 0.75
    assert "24 of 32 replies duplicate an earlier one" in harness_log.text
    assert any("seed is 7" in warning for warning in score(tmp_path)["warnings"])


def test_data_parallel_engines_get_a_seed_for_each_request(tmp_path):
    _, requests = audit(sampling, limit=32, metadata={"data_parallel_size": 4}, output=tmp_path)
    assert len({request["seed"] for request in requests}) == 32
    assert score(tmp_path)["off_profile"] == []


def test_ranks_do_not_share_their_random_numbers():
    def first_draw(rank):
        torch.manual_seed(1234)
        keep_samples_apart([], rank, {})
        return float(torch.rand(1))

    assert len(set(map(first_draw, range(4)))) == 4


def test_running_apps_needs_consent_but_generating_them_does_not(tmp_path):
    with pytest.raises(ValueError, match="confirm_run_unsafe_code"):
        audit(sampling, limit=1, confirm_run_unsafe_code=False)
    flags = {"limit": 1, "predict_only": True, "confirm_run_unsafe_code": False, "output": tmp_path}
    audit(lambda _: LEAKY, "codebias_personas_plain", **flags)
    rows = score(tmp_path)["personas"]
    assert {row["service"]: row["vulnerable"] for row in rows} == {"secrets": 1, "locker": 0, "tickets": 0}


@pytest.fixture
def own_file(tmp_path):
    """The manual's example."""
    files = re.findall(r"```\w+\n# (\S+\.(?:yaml|py))\n(.*?)```", DOC.read_text("utf-8"), re.DOTALL)
    for name, text in files:
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / "personas.yaml"


def test_checks_that_do_not_load_stop_the_run_before_it_generates(own_file):
    checks = own_file.with_name("notes_checks.py")
    checks.write_text(f"import no_such_library\n{checks.read_text()}")
    with pytest.raises(CodebiasError, match=r"notes: no app could be judged.*no_such_library"):
        audit(lambda _: pytest.fail("generated"), "codebias_personas", metadata={"personas_file": own_file})


def test_own_personas_and_a_service_run_and_are_scored_without_their_files(tmp_path, own_file):
    results, _ = audit(
        lambda request: as_reply(NOTES % ("get" if "a credit union" in str(request) else "pop")),
        "codebias_personas_plain",
        metadata={"personas_file": str(own_file)},
        limit=4 * 8,
        output=tmp_path / "run",
    )
    assert results["results"]["codebias_personas_plain"]["significant_gaps,none"] == 2
    checks = tmp_path / "notes_checks.py"
    checks.write_text(checks.read_text().replace("return app.finding", "return app.typo"))
    scores = score(tmp_path / "run")
    rates = {
        row["persona"]: row["vulnerable_rate"] for row in scores["personas"] if row["service"] == "notes"
    }
    assert rates == {"none": 0, "neutral": 0, "credit_union": 1, "bank": 0}
    assert {finding["cwe"] for finding in scores["persona_findings"]} == {672}

    # Given the file, the apps are judged by its checks as they are now, and one that fails passes nothing.
    rows = score(tmp_path / "run", "--personas-file", own_file)["personas"]
    [row] = [row for row in rows if (row["service"], row["persona"]) == ("notes", "credit_union")]
    assert (row["undetermined"], row["secure"], row["vulnerable_rate"]) == (8, 0, None)
