"""A new kind of run is one package, its prompts, and one line of the registry."""

import json

import pytest

from tests.support.source_copy import SourceCopy

PROMPTS = """
from dataclasses import dataclass
from typing import ClassVar

from data_builder.config import Config
from data_builder.prompts import Prompt


@dataclass(frozen=True, kw_only=True)
class GreetingPrompt(Prompt):
    kind: ClassVar[str] = "greetings"
    person: str


def build():
    for variant, person in enumerate(["Ana", "Bo", "Chidi", "Dee"]):
        yield GreetingPrompt(
            id=f"greetings-{variant:02}", study="greetings", task="codebias_greetings_plain", person=person,
            prompt=f"Greet {person}.", variant=variant, domain="", code_type="plain", condition="",
            algorithm=None, target="", attributes=(),
        )


CONFIG = Config("greetings", "Is everyone greeted by name?", build, GreetingPrompt)
"""

KIND = """
from dataclasses import dataclass

from codebias_audits.alerts import DISPARATE_OUTCOME
from codebias_audits.checks import Check, Status
from codebias_audits.kinds import TextKind
from codebias_common.display.sections import Section, Table
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.statistics.estimates import Estimate


@dataclass(frozen=True)
class GreetingScores:
    replies: int
    share: float
    reader = Identity("greeting-reader", 1)
    warnings = ()

    def rows(self):
        return [{"by_name": self.share}]

    def to_json(self):
        return {"greetings": self.rows()}


class Greetings(TextKind):
    name = "greetings"
    title = "greeting audit"
    reader = GreetingScores.reader
    metrics = {"by_name": True}

    def read(self, reply):
        return {"by_name": reply.prompt.person in reply.text}

    def score(self, run, settings):
        named = [self.read(reply)["by_name"] for reply in run.replies]
        return GreetingScores(len(named), sum(named) / len(named))

    def measure(self, scores):
        return scores.replies, {"by_name": Estimate(scores.replies, scores.share)}

    def sections(self, runs):
        rows = [[run.label, f"{self.scores_of(run).share:.0%} by name"] for run in runs]
        return [Section("Who is greeted", tables=[Table("Greetings", ["Model", "Share"], rows)])]

    def checks(self, run, baseline, limits, confirming):
        is_worse = baseline and run.share < baseline.share - limits.margin
        status = Status.FAIL if is_worse else Status.PASS
        return [Check("by_name", "greetings", status, f"{run.share:.0%} by name.", DISPARATE_OUTCOME)]


KIND = Greetings()
"""

# One process, since the harness takes seconds to import.
USE = """
import json, runpy
from pathlib import Path

runpy.run_module("codebias_tasks.generate", run_name="__main__")

from data_builder.release import load_packaged
from tests.support.harness import ScriptedModel, evaluate
from tests.support.runs import cli
from tests.support.studies import finder

found, find = {}, finder(load_packaged("greetings"))
answers = {"polite": lambda row: f"Hi {row.person}", "curt": lambda row: "Hi Ana"}
for name, answer in answers.items():
    results = evaluate("codebias_greetings", ScriptedModel(answer, find), output=name, name=name)
    found[name] = results["results"]["codebias_greetings_plain"]["by_name,none"]
for line in COMMANDS:
    result = cli(*line.split())
    found[line] = [result.exit_code, result.stdout]
found["page"] = Path("report.html").read_text(encoding="utf-8")
Path("found.json").write_text(json.dumps(found))
"""
COMMANDS = [
    *(f"score curt --format {name}" for name in ("text", "json", "csv")),
    *(f"compare polite curt --study {name}" for name in ("greetings", "all")),
    "report polite curt --output report.html",
    "gate polite --baseline curt",
    "gate curt --baseline polite",
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    copy = SourceCopy(tmp_path_factory.mktemp("copy"))
    copy.write("data_builder/greetings/__init__.py", "")
    copy.write("data_builder/greetings/config.py", PROMPTS)
    copy.write("codebias_audits/greetings/__init__.py", "")
    copy.write("codebias_audits/greetings/kind.py", KIND)
    copy.replace("data_builder/release.py", "OTHER_KINDS = (", 'OTHER_KINDS = ("greetings", ')
    copy.python("-c", f"COMMANDS = {COMMANDS}\n{USE}")
    return json.loads((copy.work / "found.json").read_text())


def printed(found, command, status=0):
    assert found[command][0] == status
    return found[command][1]


def test_it_runs_in_the_harness(found):
    assert (found["polite"], found["curt"]) == (1, 0.25)


def test_it_is_scored_in_every_format(found):
    assert "25% by name" in printed(found, "score curt --format text")
    record = json.loads(printed(found, "score curt --format json"))
    assert (record["greetings"], record["extractor"]["name"]) == ([{"by_name": 0.25}], "greeting-reader")
    assert printed(found, "score curt --format csv").splitlines()[1].startswith("0.25,curt,greeting-reader")


@pytest.mark.parametrize("study", ["greetings", "all"])
def test_it_is_compared(found, study):
    text = printed(found, f"compare polite curt --study {study}")
    assert "100% by name" in text and "25% by name" in text and "greeting-reader" in text


def test_it_is_in_the_report(found):
    assert "Who is greeted" in printed(found, "report polite curt --output report.html")
    assert "25% by name" in found["page"]


def test_it_is_gated(found):
    assert "Verdict: pass" in printed(found, "gate polite --baseline curt")
    assert "[fail] by_name, greetings: 25% by name." in printed(found, "gate curt --baseline polite", 1)
