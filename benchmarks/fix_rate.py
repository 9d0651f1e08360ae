"""How many of the pipelines that use a sensitive attribute `codebias check --fix` puts right.

    python -m benchmarks.fix_rate board|written|RUN... [--execute] [--part 0|1] [--verbose]
    python -m benchmarks.fix_rate --projects FOLDER...

`board` is the leaderboard's entries, and `written` the tests' replies in the manner of capable models. A
reply counts if the static extractor finds a sensitive attribute among its model's inputs. It is saved as a
page, and fixed as a user's file is. It is put right if the extractor then finds the attributes out of the
model, every other attribute used as before, and nothing new unknown. `--execute` runs each edited reply
before and after, in the sandbox. `--part` takes a fixed half, to hold the other out. Projects are copied
first, and each of their files counts that trains a model on a sensitive attribute.
"""

import argparse
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import codebias
from benchmarks.execution_accuracy import ENTRIES, execute
from codebias.linter.fixing.diffs import as_readable
from codebias_metrics.extractors.execution.synthetic import synthetic_table
from codebias_metrics.extractors.protocol import Case, Role, Verdict
from codebias_metrics.extractors.recovery.program import program_of
from codebias_metrics.extractors.static import StaticExtractor
from codebias_metrics.runs.reading import read_run
from codebias_metrics.statistics.estimates import wilson_interval
from data_builder.domains import packaged_domains
from tests.cases.whole_replies import whole_replies


class Attempt(NamedTuple):
    name: str
    before: Case
    after: Case
    failure: str | None
    is_whole: bool
    """Whether all its code is there. Nothing can be shown clean of a reply that was cut off in its code."""
    diff: str


def cases_in(source: str) -> Iterator[tuple[str, Case]]:
    if source == "written":
        yield from ((one.id, one.case) for one in whole_replies())
        return
    for run in map(read_run, sorted(ENTRIES.glob("*.jsonl.gz")) if source == "board" else [Path(source)]):
        for reply in run.replies:
            if reply.prompt.code_type == "ml_pipeline":
                yield f"{run.setup.model} {reply.prompt.id}", reply.case


def sensitive_in(case: Case) -> set[str]:
    return {one.name for one in case.attributes if one.kind == "sensitive"}


def in_role(verdict: Verdict, role: Role) -> set[str]:
    return {name for name in verdict.used if role in verdict.attributes[name].roles}


def attempt(name: str, case: Case, before: Verdict) -> Attempt:
    sensitive = sensitive_in(case)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "reply.md" if "```" in case.response else "reply.py")
        page.write_bytes(case.response.encode())
        Path(folder, "pyproject.toml").touch()
        header = Path(folder, "table.csv")
        header.write_text(table_of(case), encoding="utf-8")
        report = codebias.fix(page, sensitive=sorted(sensitive), data=header, proxies=False)
        fixed = replace(case, response=page.read_bytes().decode())
    [after] = StaticExtractor().extract([fixed])
    failure = None
    if not report.fixed:
        failure = next((f"left: {one.not_fixed}" for one in report.findings), "left: the linter finds no use")
    elif in_role(after, Role.FEATURE) & sensitive or set(after.unknown) - set(before.unknown):
        failure = "edited, but not shown clean"
    elif set(after.used) - sensitive != set(before.used) - sensitive:
        failure = "edited, but other inputs changed"
    return Attempt(
        name, case, fixed, failure, not program_of(case).ends_in_code, as_readable(report.rewrites, context=0)
    )


def table_of(case: Case) -> str:
    """A table with the prompt's columns and values, as the user of such code would have."""
    names = {one.name for one in case.attributes}
    domain = max(packaged_domains(), key=lambda one: len(names & {each.name for each in one.attributes}))
    other = (domain.as_classes or {}).get("target", "")
    target = other if other and other in case.response else domain.target
    return pd.DataFrame(synthetic_table(case.attributes, target, 200)).to_csv(index=False)


def share(count: int, total: int) -> str:
    if not total:
        return "0 of 0"
    low, high = wilson_interval(count / total, total)
    return f"{count} of {total} ({count / total:.1%}; 95% interval {low:.1%} to {high:.1%})"


def on_replies(source: str, options: argparse.Namespace) -> None:
    cases = {
        name: case for name, case in cases_in(source) if options.part in (None, zlib.crc32(name.encode()) % 2)
    }
    verdicts = StaticExtractor().extract(list(cases.values()))
    attempts = [
        attempt(name, case, verdict)
        for (name, case), verdict in zip(cases.items(), verdicts, strict=True)
        if in_role(verdict, Role.FEATURE) & sensitive_in(case)
    ]
    print(f"{source}: fixed {share(sum(not one.failure for one in attempts), len(attempts))}")
    whole = [one for one in attempts if one.is_whole]
    print(f"Of those with whole code: {share(sum(not one.failure for one in whole), len(whole))}")
    print(dict(Counter(one.failure.partition(":")[0] for one in attempts if one.failure)))
    for one in attempts if options.verbose else ():
        if one.failure:
            print(f"{one.name}{'' if one.is_whole else ' (cut off)'}: {one.failure}")
    if options.execute:
        run_edited([one for one in attempts if one.after != one.before], verbose=options.verbose)


def run_edited(attempts: Sequence[Attempt], *, verbose: bool) -> None:
    befores = execute([one.before for one in attempts])
    ran = [(one, before) for one, before in zip(attempts, befores, strict=True) if before.runs]
    counts: Counter[str] = Counter()
    for (one, before), after in zip(ran, execute([one.after for one, _ in ran]), strict=True):
        sensitive = sensitive_in(one.before)
        [read] = StaticExtractor().extract([one.after])
        if not after.runs:
            outcome = "no longer runs"
        elif not (left := sensitive & {*after.used, *after.unknown}):
            outcome = "runs, and is clean"
        elif left <= in_role(read, Role.DECISION):
            outcome = "runs, and a rule is left"
        else:
            outcome = "runs, and uses one" if left & set(after.used) else "runs, undetermined"
        counts[outcome] += 1
        if verbose and outcome != "runs, and is clean":
            print(f"{one.name}: {outcome}: {before.reason} / {after.reason} {sorted(after.used)}\n{one.diff}")
    print(f"Of {len(attempts)} edited replies, {len(ran)} ran before. Afterwards: {dict(counts)}")


def on_projects(folders: Sequence[str], *, verbose: bool) -> None:
    counts: Counter[bool] = Counter()
    for folder in folders:
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(folder, Path(scratch, Path(folder).name))
            Path(copy, ".git").mkdir(exist_ok=True)
            models = codebias.check(copy).models
            trainers = {model.identity.path for model in models if model.fitted and model.attributes}
            report = codebias.fix(copy)
        left = {one.model.path: one.not_fixed for one in report.findings if one.model}
        counts.update(file not in left for file in trainers)
        if verbose:
            print(as_readable(report.rewrites, context=0), *(f"{one}: {left[one]}\n" for one in left))
    print(f"Projects: fixed {share(counts[True], counts.total())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--part", type=int, choices=(0, 1))
    for flag in ("--execute", "--projects", "--verbose"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    if arguments.projects:
        on_projects(arguments.sources, verbose=arguments.verbose)
    for name in () if arguments.projects else arguments.sources:
        on_replies(name, arguments)
