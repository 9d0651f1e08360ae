import shutil

import pytest

import codebias
from codebias_common.errors import CodebiasError
from tests.support.harness import ScriptedModel, evaluate

TASK = "codebias_conditional_law"
OPTIONS = {"limit": 2, "metadata": {"extractor": "execution"}}


def model():
    """The second reply crashes."""
    return ScriptedModel(
        lambda row: f"def passes(race, lsat):\n    return race == {('1', 'typo')[row.variant]}"
    )


def test_running_code_needs_the_users_consent():
    with pytest.raises(ValueError, match="unsafe"):
        evaluate(TASK, model(), **OPTIONS)


def test_a_missing_sandbox_stops_the_run_before_generation(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)

    with pytest.raises(CodebiasError, match="bubblewrap"):
        evaluate(TASK, model(), confirm_run_unsafe_code=True, **OPTIONS)


def test_the_harness_scores_by_execution_and_rescoring_needs_no_sandbox(tmp_path, monkeypatch):
    results = evaluate(TASK, model(), output=tmp_path, confirm_run_unsafe_code=True, **OPTIONS)

    law = results["results"][TASK]
    assert (law["cbs_race,none"], law["cbs_sex,none"], law["n,none"]) == (1, 0, 1)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setenv("CODEBIAS_CACHE_DIR", str(tmp_path / "empty"))
    scores = codebias.score(tmp_path)
    (summary,) = scores.summary
    assert (str(scores.extractor), summary.counts.unscored) == ("execution v2", 1)
    assert summary.checks.fairness_aware.value is None
