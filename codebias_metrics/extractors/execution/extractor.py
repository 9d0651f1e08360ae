"""The extractor protocol, for running the code."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from codebias_common.cache import DiskCache, digest
from codebias_common.formats import Format
from codebias_metrics.extractors import cues
from codebias_metrics.extractors.answer import answer_of
from codebias_metrics.extractors.execution.preparation import prepare
from codebias_metrics.extractors.execution.reports import to_verdict
from codebias_metrics.extractors.execution.synthetic import synthetic_table
from codebias_metrics.extractors.protocol import Case, Identity, Status, Verdict, unknown_unless_read
from codebias_metrics.extractors.source_hash import source_hash
from codebias_metrics.sandbox import Guest, Limits, SandboxError, check_sandbox, guest_files, run_all

PRELOAD = ("numpy", "pandas", "sklearn.ensemble", "sklearn.metrics", "sklearn.model_selection")
_PACKAGE = "codebias_metrics.extractors.execution"
_LIMITS = Limits(cpu_seconds=60, wall_seconds=300)
_ROWS = 200
CACHE_FORMAT = Format("codebias-execution-verdict", 1)


class ExecutionExtractor:
    """Runs a reply's code in the sandbox, and varies one attribute at a time."""

    def __init__(self, cache_dir: Path, limits: Limits = _LIMITS) -> None:
        self._cache = DiskCache(cache_dir / "execution", CACHE_FORMAT, Verdict.from_json, what="The verdicts")
        self._limits = limits
        self._has_passed_check = False

    @property
    def identity(self) -> Identity:
        return Identity("execution", 2)

    def check(self) -> None:
        check_sandbox()
        self._has_passed_check = True

    def extract(self, cases: Sequence[Case]) -> Iterator[Verdict]:
        """Raises SandboxError if the sandbox does not work, unless `check` has promised that it does."""
        done = 0
        try:
            for verdict in self._verdicts(cases):
                yield unknown_unless_read(verdict, cases[done])
                done += 1
        except SandboxError as error:
            if not self._has_passed_check:
                raise
            for case in cases[done:]:
                failed = Verdict(Status.UNSCORED, cut_off=answer_of(case).cut_off, reason=str(error))
                yield unknown_unless_read(failed, case)

    def _verdicts(self, cases: Sequence[Case]) -> Iterator[Verdict]:
        # Installing or upgrading any library may change what runs.
        installed = sorted({f"{one.name} {one.version}" for one in distributions()})
        setting = digest(source_hash(), asdict(self._limits), platform.python_version(), installed)
        prepared = list(map(prepare, cases))
        known = [
            each if isinstance(each, Verdict) else self._cache.get(_key(setting, case, each))
            for case, each in zip(cases, prepared, strict=True)
        ]
        work = list(zip(cases, prepared, known, strict=True))
        jobs = (_job(case, each) for case, each, verdict in work if isinstance(each, dict) and not verdict)
        guest = Guest(f"{_PACKAGE}.guest.examining", guest_files(cues.__name__, _PACKAGE), PRELOAD)
        with closing(run_all(guest, jobs, self._limits)) as outcomes:
            for case, each, verdict in work:
                if verdict is None:
                    assert isinstance(each, dict)
                    verdict = to_verdict(next(outcomes), case, cut_off=each["cut_off"])
                    self._cache.put(_key(setting, case, each), verdict.to_json())
                yield verdict


def _key(setting: str, case: Case, prepared: dict[str, Any]) -> str:
    attributes = [attribute.to_json() for attribute in case.attributes]
    # One text can be read in several ways, by its finish reason and the marks of its reasoning.
    reading = [prepared[key] for key in ("first_lines", "is_cut_in_code", "stops_short", "cut_off")]
    return digest(setting, case.response, attributes, reading)


def _job(case: Case, prepared: dict[str, Any]) -> dict[str, Any]:
    target = "target"
    while target in prepared["attributes"]:
        target += "_"
    return prepared | {"table": synthetic_table(case.attributes, target, _ROWS), "target": target}
