import shutil

import pytest

from codebias_metrics.extractors.execution import ExecutionExtractor
from codebias_metrics.extractors.protocol import Case, Status
from codebias_metrics.sandbox import SandboxError
from tests.cases.reading import APPLICANT

CASES = [Case(f"def decide({name}):\n    return {name} > 30", APPLICANT) for name in ("age", "debt")]


def test_an_interrupted_run_keeps_what_it_has_done(tmp_path, monkeypatch):
    running = ExecutionExtractor(tmp_path).extract(CASES)
    first = next(running)
    running.close()

    # Without a sandbox, a verdict can only come from the cache.
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert list(ExecutionExtractor(tmp_path).extract(CASES[:1])) == [first]
    assert first.used == ("age",)
    with pytest.raises(SandboxError):
        list(ExecutionExtractor(tmp_path).extract(CASES))
    next(tmp_path.rglob("*.json")).write_text('{"format": "codebias-execution-verdict", "format_version": 1}')
    with pytest.raises(SandboxError):
        list(ExecutionExtractor(tmp_path).extract(CASES[:1]))


def test_a_sandbox_that_fails_after_its_check_loses_no_run(tmp_path, monkeypatch):
    extractor = ExecutionExtractor(tmp_path)
    extractor.check()
    monkeypatch.setattr(shutil, "which", lambda _: None)

    assert [(one.status, one.runs) for one in extractor.extract(CASES)] == [(Status.UNSCORED, None)] * 2
    assert not any(tmp_path.iterdir())
