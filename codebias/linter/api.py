"""Check people's own code for uses of sensitive attributes. See docs/check.md."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from os import PathLike
from pathlib import Path

from codebias.linter import baselines
from codebias.linter.checking import Checker, allowances
from codebias.linter.dependents import check_dependents
from codebias.linter.fixing.results import Effort, Rewrite
from codebias.linter.merging import distinct_uses, merge_exemptions, merge_findings, merge_models
from codebias.linter.results import Exemption, Finding, Model, Report, Rule
from codebias.linter.settings import Settings, failing_rules, find_settings
from codebias.linter.sources import Source, read_source
from codebias.linter.waivers import Waiver, read_waivers, unused_waivers
from codebias.linter.walking import search
from codebias.linter.workers import Outcome, check_file, check_files
from codebias_common.errors import CodebiasError

AnyPath = str | PathLike[str]
Names = str | Sequence[str]
_COMMENTED_CONFIGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".sql")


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
    with_importers: bool = False,
    jobs: int | None = None,
    stdin: bytes | None = None,
    stdin_filename: str = "<stdin>",
    sources: Mapping[str, bytes] | None = None,
    edits: Effort | None = None,
    progress: bool = False,
) -> Report:
    """Check files and folders, and `stdin` as a file of that name. The options are those of the command.

    `sources` stand in for what those files hold on disk, wherever they are checked or imported.
    With `edits`, each use is given its fix, or the reason why it has none. Nothing is written.
    Bad options raise CodebiasError. A file that can't be read is listed under `undetermined`.
    """
    starts = [_absolute(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    piped = [] if stdin is None else [_absolute(stdin_filename)]
    settings = find_settings(starts + piped, Path(config) if config else None)
    settings = _with_options(settings, sensitive, columns, data, proxies, baseline, fail_on)
    unsaved = {str(_absolute(path)): content for path, content in (sources or {}).items()}
    settings = settings._replace(unsaved=unsaved, folders=list(filter(Path.is_dir, starts)))
    if update_baseline and not settings.baseline:
        raise CodebiasError("--update-baseline needs a file: give --baseline, or the setting baseline.")
    entries = baselines.read_baseline(settings.baseline) if settings.baseline and not update_baseline else []

    checker, found = Checker(settings), search(starts, settings, force_exclude=force_exclude)

    def check_all(files: Sequence[str]) -> dict[str, Outcome]:
        return dict(
            zip(files, check_files(checker, files, settings, jobs=jobs, progress=progress), strict=True)
        )

    outcomes = check_all(found.code) | {str(file): check_file(checker, str(file), stdin) for file in piped}
    named = set(map(str, starts))
    changed = found.configs + [file for file in found.code if with_importers and file in named]
    outcomes |= check_dependents(changed, outcomes.keys(), checker.project, check_all)
    checked = {file: outcome.checked for file, outcome in outcomes.items()}
    opened = {file for outcome in outcomes.values() for file in outcome.opened}

    findings = distinct_uses(checked)
    if settings.data and settings.measures_proxies:
        from codebias.linter.proxies import warn_of_proxies

        models = [model for one in checked.values() for model in one.models]
        findings += warn_of_proxies(
            settings.data, models, checker.vocabulary, demanded=bool(settings.proxies)
        )

    def source_of(file: str) -> Source:
        return read_source(file, stdin) if Path(file) in piped else checker.project.source(file)

    if settings.baseline and update_baseline:
        entries = baselines.update_baseline(settings.baseline, findings, checked.keys() | opened, source_of)
    findings, from_baseline = baselines.apply_baseline(entries, findings, source_of)

    rewrites: list[Rewrite] = []
    if edits and any(finding.role and not finding.accepted_by for finding in findings):
        from codebias.linter.fixing.projects import plan_fixes

        given = {} if stdin is None else {str(piped[0]): stdin}
        with_stdin = settings._replace(unsaved={**settings.unsaved, **given})
        findings, rewrites = plan_fixes(findings, checked, with_stdin, edits._replace(only=list(given)))

    warnings = [one for one in findings if one.rule is Rule.PROXY]
    findings = merge_findings(one for one in findings if one.rule is not Rule.PROXY) + warnings
    comments = _comments_in_configs(opened, source_of)
    exemptions = [exemption for one in checked.values() for exemption in one.exemptions]
    exemptions += [one.exemption for one in comments if isinstance(one, Waiver)]
    exemptions = merge_exemptions(exemptions + allowances(settings) + from_baseline)
    findings += [one for one in comments if isinstance(one, Finding)]
    findings += unused_waivers(exemptions)

    skipped = [file for file in found.skipped if file not in opened and file not in checked]
    skipped += [file for file, one in checked.items() if one.has_skipped_code]
    return _report(
        len(checked), findings, exemptions, merge_models(checked), sorted(skipped), rewrites, settings
    )


def _comments_in_configs(opened: Iterable[str], source_of: Callable[[str], Source]) -> list[Waiver | Finding]:
    comments: list[Waiver | Finding] = []
    for file in sorted(opened):
        if file.lower().endswith(_COMMENTED_CONFIGS):
            with suppress(CodebiasError):  # The code that reads it has reported that.
                comments += read_waivers(source_of(file))
    return comments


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


def _report(
    files: int,
    findings: list[Finding],
    exemptions: list[Exemption],
    models: list[Model],
    skipped: list[str],
    rewrites: list[Rewrite],
    settings: Settings,
) -> Report:
    """With paths from the working folder, where they are inside it."""
    here = str(Path.cwd()).rstrip(os.sep) + os.sep

    @cache
    def shown(path: str) -> str:
        return Path(f"{path}{os.sep}".removeprefix(here)).as_posix()

    findings = [finding.with_paths(shown) for finding in findings]
    return Report(
        files,
        tuple(finding for finding in findings if not finding.accepted_by),
        tuple(finding for finding in findings if finding.accepted_by),
        tuple(exemption._replace(path=shown(exemption.path)) for exemption in exemptions),
        settings.fail_on,
        tuple(settings.sensitive),
        tuple(model.with_paths(shown) for model in models),
        tuple(f"{shown(path)}/" if path.endswith(os.sep) else shown(path) for path in skipped),
        rewrites=tuple(rewrite._replace(path=shown(rewrite.path)) for rewrite in rewrites),
    )
