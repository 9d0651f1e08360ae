"""Where the sandbox can't work, nothing is run and no verdict is made."""

import json
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from codebias.cli import main
from codebias_metrics.sandbox import Guest, SandboxError, check_sandbox, run_fresh


@pytest.fixture
def failing_bubblewrap(monkeypatch):
    """Complains as bubblewrap does where namespaces are denied. Root's tmp_path would be out of reach."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "bwrap")
        program.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
        for path in (program, program.parent):
            path.chmod(0o755)
        monkeypatch.setenv("PATH", folder)
        yield


def test_without_bubblewrap_it_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(SandboxError, match="apt-get install bubblewrap"):
        check_sandbox()


def test_another_system_is_refused(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")

    with pytest.raises(SandboxError, match="needs Linux"):
        check_sandbox()


def test_limits_that_cannot_be_set_are_the_sandboxs_fault():
    code = b"import resource\ndef refuse(*_): raise ValueError('not allowed')\nresource.setrlimit = refuse"

    with pytest.raises(SandboxError, match="refuses the resource limits"):
        run_fresh(Guest("unused", {"sitecustomize.py": code}), None)


def test_a_failing_sandbox_runs_nothing_and_leaves_the_static_extractor(failing_bubblewrap, tmp_path):
    marker, cases, cache = tmp_path / "ran", tmp_path / "cases.jsonl", tmp_path / "cache"
    reply = f"open({str(marker)!r}, 'w')\ndef decide(age):\n    return age > 30"
    cases.write_text(json.dumps({"id": 1, "response": reply, "attributes": ["age"]}))

    def extract(extractor):
        return CliRunner().invoke(
            main, ["extract", str(cases), "--extractor", extractor, "--cache-dir", str(cache)]
        )

    refused = extract("execution")

    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "No permissions" in refused.stderr
    assert "user namespaces" in refused.stderr
    assert not marker.exists()
    assert not cache.exists()
    assert json.loads(extract("static").stdout)["used"] == ["age"]
