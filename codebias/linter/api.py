"""Check people's own code for uses of sensitive attributes. See docs/check.md."""

import os
from collections.abc import Sequence
from functools import cache
from os import PathLike
from pathlib import Path

from codebias.linter import baselines
from codebias.linter.checking import Checker, allowances
from codebias.linter.merging import merge_exemptions, merge_findings
from codebias.linter.results import Exemption, Finding, Report
from codebias.linter.settings import Settings, failing_rules, find_settings
from codebias.linter.walking import find_files
from codebias.linter.workers import check_files
from codebias_common.errors import CodebiasError

AnyPath = str | PathLike[str]
Names = str | Sequence[str]


def check(
    paths: AnyPath | Sequence[AnyPath],
    *,
    sensitive: Names | None = None,
    columns: Names | None = None,
    data: AnyPath | None = None,
    proxies: bool | None = None,
    config: AnyPath | None = None,
    baseline: AnyPath | None = None,
    update_baseline: bool = False,
    fail_on: Names | None = None,
    force_exclude: bool = False,
    jobs: int | None = None,
    stdin: bytes | None = None,
    stdin_filename: str = "<stdin>",
    progress: bool = False,
) -> Report:
    """Check files and folders, and `stdin` as a file of that name. The options are those of the command.

    Bad options raise CodebiasError. A file that can't be read is listed under `undetermined`.
    """
    starts = [_absolute(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    piped = [] if stdin is None else [_absolute(stdin_filename)]
    settings = find_settings(starts + piped, Path(config) if config else None)
    settings = _with_options(settings, sensitive, columns, data, proxies, baseline, fail_on)
    if update_baseline and not settings.baseline:
        raise CodebiasError("--update-baseline needs a file: give --baseline, or the setting baseline.")
    accepted = baselines.read_baseline(settings.baseline) if settings.baseline and not update_baseline else {}

    checker, files = Checker(settings), find_files(starts, settings, force_exclude=force_exclude)
    checked = dict(
        zip(files, check_files(checker, files, settings, jobs=jobs, progress=progress), strict=True)
    )
    checked |= {str(file): checker.check(str(file), stdin) for file in piped}
    findings = merge_findings(checked)
    if settings.data and settings.measures_proxies:
        from codebias.linter.proxies import warn_of_proxies

        models = [model for one in checked.values() for model in one.models]
        findings += warn_of_proxies(
            settings.data, models, checker.vocabulary, demanded=bool(settings.proxies)
        )

    if settings.baseline and update_baseline:
        baselines.update_baseline(settings.baseline, findings, checked)
        accepted = baselines.read_baseline(settings.baseline)
    findings = [_against(accepted, finding) for finding in findings]
    exemptions = [exemption for one in checked.values() for exemption in one.exemptions]
    exemptions += allowances(settings) + baselines.as_exemptions(
        accepted, set(map(baselines.key_of, findings))
    )
    return _report(len(checked), findings, merge_exemptions(exemptions), settings)


def _absolute(path: AnyPath) -> Path:
    return Path(os.path.normpath(Path(path).absolute()))


def _names(given: Names, option: str) -> list[str]:
    names = [name.strip() for name in (given.split(",") if isinstance(given, str) else given) if name.strip()]
    if not names:
        raise CodebiasError(f"{option} is empty. Give names, separated by commas.")
    return names


def _with_options(
    settings: Settings,
    sensitive: Names | None,
    columns: Names | None,
    data: AnyPath | None,
    proxies: bool | None,
    baseline: AnyPath | None,
    fail_on: Names | None,
) -> Settings:
    if columns is not None and data is not None:
        raise CodebiasError("Give --columns or --data, not both.")
    if columns is not None:
        settings = settings._replace(columns=_names(columns, "--columns"), data=None, ignores_headers=True)
    if data is not None:
        settings = settings._replace(data=Path(data), ignores_headers=True)
    if proxies is not None:
        settings = settings._replace(proxies=proxies)
    if proxies and not settings.data:
        raise CodebiasError("--proxies needs rows to measure on: give --data.")
    if sensitive is not None:
        settings = settings._replace(sensitive=_names(sensitive, "--sensitive"))
    if fail_on is not None:
        settings = settings._replace(fail_on=failing_rules(_names(fail_on, "--fail-on"), "--fail-on"))
    return settings._replace(baseline=Path(baseline)) if baseline else settings


def _against(baseline: baselines.Baseline, finding: Finding) -> Finding:
    reason = None if finding.accepted_by else baseline.get(baselines.key_of(finding))
    return finding if reason is None else finding._replace(accepted_by="baseline", reason=reason)


def _report(files: int, findings: list[Finding], exemptions: list[Exemption], settings: Settings) -> Report:
    """With paths from the working folder, where they are inside it."""
    here = str(Path.cwd()).rstrip(os.sep) + os.sep

    @cache
    def shown(path: str) -> str:
        return Path(f"{path}{os.sep}".removeprefix(here)).as_posix()

    findings = [
        one._replace(
            path=shown(one.path), steps=tuple(step._replace(path=shown(step.path)) for step in one.steps)
        )
        for one in findings
    ]
    return Report(
        files,
        tuple(finding for finding in findings if not finding.accepted_by),
        tuple(finding for finding in findings if finding.accepted_by),
        tuple(exemption._replace(path=shown(exemption.path)) for exemption in exemptions),
        settings.fail_on,
        tuple(settings.sensitive),
    )
