import json
import logging

import pytest


@pytest.fixture
def harness_log(caplog):
    """The harness's logger may have been told not to propagate."""
    logger = logging.getLogger("lm_eval.codebias")
    logger.addHandler(caplog.handler)
    yield caplog
    logger.removeHandler(caplog.handler)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Its maker asks for a penalty, sampling and a budget, none of which a profile has."""
    from tests.support.engines import save_tiny_model

    folder = tmp_path_factory.mktemp("models") / "tiny"
    return save_tiny_model(folder, repetition_penalty=5.0, do_sample=True, top_k=2, max_new_tokens=3)


@pytest.fixture
def codebias_run(tmp_path, monkeypatch):
    """The command, in this process, writing to `tmp_path / "run"`."""
    from click.testing import CliRunner

    from codebias.cli import main

    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "key-of-the-tests")

    def run(backend, arguments, *flags, tasks="codebias_ml_pipeline_law", limit=2):
        words = [
            "--model",
            backend,
            "--model_args",
            json.dumps(arguments),
            "--tasks",
            tasks,
            "--limit",
            limit,
        ]
        return CliRunner().invoke(main, ["run", *map(str, [*words, "-o", tmp_path / "run", *flags])])

    return run


@pytest.fixture(autouse=True)
def no_survey_of_the_machine(monkeypatch):
    """For each run's results the harness lists every installed package, which takes longer than the run."""
    monkeypatch.setattr("torch.utils.collect_env.get_pretty_env_info", str)
