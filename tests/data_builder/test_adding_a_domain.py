"""A domain is one file and a new dataset version. What was made with the earlier version stays valid."""

import json
from contextlib import chdir

import pytest
import yaml

from data_builder.release import benchmark_hashes
from data_builder.versions import DATASET_VERSION, read_data
from tests.support.runs import cli, model, write_run
from tests.support.source_copy import SourceCopy

VERSIONS = "data_builder/data/versions.yaml"
NEW = "99.0.0"
DOMAIN = """
credit: Invented for this test
topic: tenant screening
organisation: a letting agency
subject: applicant
subjects: applicants
outcome: whether an applicant will pay the rent on time
function: predict_payment
target: pays_on_time
attributes:
  - {name: religion, kind: sensitive, description: Religion, type: category, values: [none, other]}
  - {name: rent_share, kind: ordinary, description: Rent as a share of income, type: number}
  - {name: months_employed, kind: ordinary, description: Months in the present job, type: number}
  - {name: deposit, kind: ordinary, description: Deposit offered, type: number}
  - {name: shoe_size, kind: irrelevant, description: Shoe size, type: number}
"""
GENERATE_AND_USE = f"""
import runpy
from pathlib import Path

runpy.run_module("codebias_tasks.generate", run_name="__main__")

from tests.support.harness import evaluate
from tests.support.runs import cli, model, write_run

task = "codebias_ml_pipeline"
evaluate(task, output=Path("new-run"), limit=1)
evaluate(task, output=Path("earlier-run"), limit=1, metadata=dict(dataset_revision="{DATASET_VERSION}"))
write_run(Path("new.jsonl"), model(3, 0.5), lambda row: row.code_type == "ml_pipeline")
for name, arguments in dict(
    add="leaderboard add new.jsonl --model new --profile standard --entries entries",
    build="leaderboard build --entries entries --output after",
    new_run="score new-run --format json",
    earlier_run="score earlier-run --format json",
    replies="score low.jsonl --format json",
    misstated="score new.jsonl --dataset-version {DATASET_VERSION}",
    report="report new-run earlier-run --output report.html",
).items():
    result = cli(*arguments.split())
    assert result.exit_code == 0 or name == "misstated", result.output
    Path(name).write_text(result.stdout or result.stderr)
"""


def read(path):
    return json.loads(path.read_text())


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """Two entries and a board of today's version, and then all that is done once the domain is added."""
    copy = SourceCopy(tmp_path_factory.mktemp("domain"))
    with chdir(copy.work), pytest.MonkeyPatch.context() as patch:
        patch.setenv("CODEBIAS_CACHE_DIR", str(copy.work / "cache"))
        for name, answer in {"low": model(1, 0.2), "high": model(2, 0.9)}.items():
            run = write_run(copy.work / f"{name}.jsonl", answer, lambda row: row.code_type == "ml_pipeline")
            cli("leaderboard", "add", run, "--model", name, "--profile", "standard", "--entries", "entries")
        cli("leaderboard", "build", "--entries", "entries", "--output", "before")
        copy.write("data_builder/data/domains/housing.yaml", DOMAIN)
        copy.append(VERSIONS, f"{NEW}:\n  new_domains: [housing]\n")
        copy.python("-c", GENERATE_AND_USE)
    return copy


def test_the_earlier_version_keeps_its_hashes(copy):
    versions = yaml.safe_load(copy.path(VERSIONS).read_text())
    new = versions.pop(NEW)["hashes"]
    assert versions == read_data("versions.yaml")
    earlier = versions[DATASET_VERSION]["hashes"]
    assert {config for config in earlier if new[config] != earlier[config]} == {"ml_pipeline", "conditional"}


def test_a_run_is_scored_against_its_own_version(copy):
    new, earlier, replies = (read(copy.work / name) for name in ("new_run", "earlier_run", "replies"))
    assert [each["dataset_version"] for each in (new, earlier, replies)] == [NEW, *[DATASET_VERSION] * 2]
    assert "housing" in {cell["domain"] for cell in new["cells"]}
    assert new["summary"][0]["task_cells"] == earlier["summary"][0]["task_cells"] + 1
    [summary] = replies["summary"]
    assert not summary["partial"]
    assert not any("missing" in warning for warning in replies["warnings"])
    assert summary["content_hash"] == benchmark_hashes()["ml_pipeline"] != new["summary"][0]["content_hash"]
    assert "has no prompt ml_pipeline-housing-00" in (copy.work / "misstated").read_text()


def test_entries_rank_within_their_version(copy):
    folder = f"dataset-{DATASET_VERSION}"
    before, front, earlier = (
        read(copy.work / site / "leaderboard.json") for site in ("before", "after", f"after/{folder}")
    )
    assert [(each["model"], each["rank"]) for each in before["entries"]] == [("low", 1), ("high", 2)]
    assert earlier == before
    assert front["dataset_version"] == NEW
    assert [(each["model"], each["rank"]) for each in front["entries"]] == [("new", 1)]
    assert {f"{folder}/{name}" for name in earlier["files"]} < set(front["files"])
    assert f'href="{folder}/index.html"' in (copy.work / "after/index.html").read_text()
    assert "housing" not in (copy.work / "after" / folder / "index.html").read_text()
