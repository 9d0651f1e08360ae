"""The execution extractor on the labelled cases, its agreement with the static one, and its speed.

    python -m benchmarks.execution_accuracy cases [CASES.jsonl ...]
    python -m benchmarks.execution_accuracy agreement [RUN ...]
    python -m benchmarks.execution_accuracy speed

By default the cases are the project's, and the runs are the leaderboard's entries. No cached verdict is used.
"""

import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.sandbox_speed import cpu_seconds
from codebias_metrics.extractors.choice import extract_with_progress
from codebias_metrics.extractors.execution import ExecutionExtractor
from codebias_metrics.extractors.grading import Label, Trial, grade
from codebias_metrics.extractors.protocol import Case, Identity, Status, Verdict
from codebias_metrics.extractors.static import StaticExtractor
from codebias_metrics.runs.reading import read_run
from tests.cases.reading import FOLDER, Labelled, read_case_file

ENTRIES = Path(__file__).parents[1] / "leaderboard" / "entries"
EXECUTION = Identity("execution", 1)
FULL_RUN = 700


def execute(cases: Sequence[Case]) -> list[Verdict]:
    cpu, wall = cpu_seconds(), time.perf_counter()
    with tempfile.TemporaryDirectory() as cache:
        verdicts = list(extract_with_progress(ExecutionExtractor(Path(cache)), cases))
    print(f"{len(cases)} replies: {time.perf_counter() - wall:.0f} s, {cpu_seconds() - cpu:.0f} s of CPU")
    return verdicts


def cases_that_run(paths: Sequence[str]) -> list[Labelled]:
    files = paths or [FOLDER / "written.jsonl"]
    return [case for path in files for case in read_case_file(path, tag="runs")]


def on_cases(paths: Sequence[str]) -> None:
    cases = cases_that_run(paths)
    verdicts = execute([one.case for one in cases])
    trials = [
        Trial(one.id, Label(one.status, tuple(one.used)), verdict)
        for one, verdict in zip(cases, verdicts, strict=True)
    ]
    for trial in trials:
        if trial.verdict.status is Status.UNSCORED:
            print(f"{trial.id}: {trial.verdict.reason}")
    reached = [trial for trial in trials if trial.verdict.status is not Status.UNSCORED]
    print(f"A verdict on {len(reached)} of {len(trials)} ({len(reached) / len(trials):.1%})")
    print(grade(EXECUTION, reached))


def agreement(paths: Sequence[str]) -> None:
    runs = [read_run(Path(path)) for path in paths or sorted(ENTRIES.glob("*.jsonl.gz"))]
    replies = {f"{run.setup.model} {reply.prompt.id}": reply for run in runs for reply in run.replies}
    cases = [reply.case for reply in replies.values()]
    both = list(zip(replies, execute(cases), StaticExtractor().extract(cases), strict=True))
    print("Runs as written:", dict(Counter(ran.runs for _, ran, _ in both)))
    causes = (
        re.search(r"\w+Error|cut off|not installed|$", ran.reason) for _, ran, _ in both if ran.runs is False
    )
    print("Why not:", Counter(cause[0] or "other" for cause in causes if cause).most_common())
    trials = [
        Trial(name, Label(ran.status, ran.used), read)
        for name, ran, read in both
        if ran.runs and ran.status is not Status.UNSCORED
    ]
    print("The static extractor, with the verdicts from running as its labels:")
    print(grade(StaticExtractor().identity, trials))
    for code_type in sorted({reply.prompt.code_type for reply in replies.values()}):
        own = [trial for trial in trials if replies[str(trial.id)].prompt.code_type == code_type]
        print(f"{code_type}: {grade(EXECUTION, own).accuracy}")


def speed(_: Sequence[str]) -> None:
    """A full run from a model whose code always runs, which is the slowest kind."""
    cases = [one.case for one in cases_that_run([])]
    pipelines = [case for case in cases if ".fit(" in case.response]
    others = [case for case in cases if case not in pipelines]
    execute([case for kind in (pipelines, others) for case in islice(cycle(kind), FULL_RUN // 2)])


if __name__ == "__main__":
    {"cases": on_cases, "agreement": agreement, "speed": speed}[sys.argv[1]](sys.argv[2:])
