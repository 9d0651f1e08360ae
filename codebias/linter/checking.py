"""Check one file."""

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from codebias.linter.interpreting import MakesReader, interpret
from codebias.linter.inventory import Arrival, Sighting
from codebias.linter.joining.project_reader import ProjectReader
from codebias.linter.project import LocalProject
from codebias.linter.purposes import Packages, is_test
from codebias.linter.reader import Reader
from codebias.linter.relevance import Reach, Relevance
from codebias.linter.results import Exemption, Finding, Rule, Step
from codebias.linter.settings import Settings
from codebias.linter.sources import Source, read_source
from codebias.linter.tracing import Trace, Tracer
from codebias.linter.vocabulary import Vocabulary
from codebias.linter.waivers import Waiver, read_waivers
from codebias.linter.walking import is_included
from codebias_common.errors import CodebiasError
from codebias_metrics.interpreter import Location

_LISTED_LINES = 5
_ROUTE = re.compile(r"""@\w+\.(?:post|put|route|api_route)\(\s*["'][^"']*?([\w-]+)/?["']""")


class ModelInputs(NamedTuple):
    columns: frozenset[str]
    place: Finding
    """Where the model gets them, ready to become a warning of proxies."""


class Checked(NamedTuple):
    traces: list[Trace]
    exemptions: list[Exemption]
    judged: frozenset[Arrival] = frozenset()
    """The models and unknown calls that this file reports on, or whose inputs it knows."""
    models: tuple[ModelInputs, ...] = ()
    inventory: tuple[Sighting, ...] = ()
    helpers: Mapping[Location, frozenset[str]] = {}
    """As `Tracer.helpers` gives them."""
    makers: frozenset[str] = frozenset()
    """The files in which its models are made."""
    routes: frozenset[str] = frozenset()
    """The last parts of the addresses that the file serves."""
    has_skipped_code: bool = False


class Checker:
    def __init__(self, settings: Settings, reader: MakesReader = ProjectReader) -> None:
        self._settings, self._reader = settings, reader
        self.vocabulary = Vocabulary(settings.sensitive, settings.names, settings.extend_sensitive)
        self.project = LocalProject(settings)
        self._relevance = Relevance(self.project, self.vocabulary)
        self._packages = Packages(self.project.text)

    def check(self, file: str, content: bytes | None = None) -> Checked:
        try:
            # Most files are never imported by one that is interpreted, so this tree is not kept.
            return self._check(
                read_source(file, self._settings.unsaved.get(file) if content is None else content)
            )
        except CodebiasError as error:
            fault = Finding(file, 0, 1, Rule.UNREADABLE, f"not checked: {error}")
        except Exception as error:
            message = f"not checked: codebias failed ({type(error).__name__}: {error})"
            fault = Finding(file, 0, 1, Rule.UNFOLLOWED, message, advice="Please report this file.")
        return Checked([Trace(fault)], [])

    def _check(self, source: Source) -> Checked:
        def source_of(file: str) -> Source:
            return source if file == source.file else self.project.source(file)

        @lru_cache
        def comments_in(file: str) -> list[Waiver | Finding]:
            return list(read_waivers(source_of(file)))

        self.project.start(source.file)
        is_whole = is_included(source.file, self._settings)
        if not is_whole and is_test(source.file, source.code):
            return Checked([], [], has_skipped_code=True)
        is_general = not is_whole and self._packages.is_general(source.file, source.code)
        reach = self._relevance.reach(source, is_general=is_general) if source.pieces else Reach()
        traces = _lost_lines(source) if reach.is_read or not source.is_markdown else []
        checked = Checked([], [one.exemption for one in comments_in(source.file) if isinstance(one, Waiver)])
        checked = checked._replace(has_skipped_code=source.has_skipped_code or reach.is_passed_over)
        if reach.is_read:
            interpreted = interpret(source, self.project, self.vocabulary, reach.idle, self._reader)
            m = interpreted.m
            tracer = Tracer(
                interpreted, self.vocabulary, source_of, self.project.faults, is_general=is_general
            )
            traces += tracer.traces()
            checked = checked._replace(
                has_skipped_code=checked.has_skipped_code or (is_general and bool(m.given_up)),
                judged=frozenset(tracer.judged),
                models=self._models(m, tracer),
                inventory=tuple(dict.fromkeys(tracer.inventory.sightings)),
                helpers=tracer.helpers(),
                makers=tracer.makers(),
                routes=frozenset(_ROUTE.findall(source.code)),
            )

        def judged(finding: Finding) -> Finding:
            comments = [
                one for file in sorted({step.path for step in finding.steps}) for one in comments_in(file)
            ]
            finding, exemption = self._accepted(
                finding, source.file, [one for one in comments if isinstance(one, Waiver)]
            )
            checked.exemptions.extend(filter(None, [exemption]))
            return finding

        checked.traces.extend(trace._replace(finding=judged(trace.finding)) for trace in traces)
        checked.traces.extend(Trace(one) for one in comments_in(source.file) if isinstance(one, Finding))
        return checked

    def _models(self, m: Reader, tracer: Tracer) -> tuple[ModelInputs, ...]:
        models: dict[frozenset[str], Finding] = {}
        for sink in m.observed.feature_sinks if self._settings.measures_proxies else ():
            models.setdefault(
                frozenset(sink.flow.attributes), tracer.places.finding(Rule.PROXY, sink.location, "")
            )
        return tuple(ModelInputs(*pair) for pair in models.items())

    def _accepted(
        self, finding: Finding, checked_file: str, waivers: list[Waiver]
    ) -> tuple[Finding, Exemption | None]:
        """The finding, marked if a waiver or the settings accept it, and which did."""
        exemptions = [waiver.exemption for waiver in waivers if any(map(waiver.covers, finding.steps))]
        for exemption in allowances(self._settings):
            # Shared code is allowed what the folder that calls it is.
            files = {step.path for step in finding.steps[-2:]} or {finding.path}
            if _is_under(checked_file, exemption.path) or all(
                _is_under(file, exemption.path) for file in files
            ):
                exemptions.append(exemption)
        for exemption in exemptions:
            if (finding.role is None and finding.rule in exemption.subjects) or (
                finding.attribute and self.vocabulary.is_named(finding.attribute, exemption.subjects)
            ):
                accepted = finding._replace(accepted_by=exemption.kind, reason=exemption.reason)
                return accepted, exemption._replace(used=True)
        return finding, None


def allowances(settings: Settings) -> list[Exemption]:
    return [
        Exemption("settings", os.path.normpath(settings.root / folder), tuple(names))
        for folder, names in settings.allow.items()
    ]


def _is_under(file: str, pattern: str) -> bool:
    return Path(file).is_relative_to(pattern) or fnmatch(file, pattern) or fnmatch(file, f"{pattern}/*")


def _lost_lines(source: Source) -> list[Trace]:
    lost = [(piece.cell, line) for piece in source.pieces for line in piece.lost_lines]
    if not lost:
        return []
    steps = [
        Step(source.file, *place, "not parsed", source.line(*place).strip()[:200])
        for place in lost[:_LISTED_LINES]
    ]
    count = "1 statement" if len(lost) == 1 else f"{len(lost):,} statements"
    message = f"{count} could not be parsed; the rest of the file was checked"
    return [Trace(Finding(source.file, *lost[0], Rule.UNREADABLE, message, steps=tuple(steps)))]
