"""The kinds of run, such as code, decisions and personas. Each says how it is scored, shown and gated.

The kind called NAME has its prompts in `data_builder/NAME/config.py`, and is `KIND` in
`codebias_audits/NAME/kind.py`. It is registered by its name in `data_builder.release.OTHER_KINDS`, since the
dataset needs the list too. A kind's package is imported only for a run that has such replies. Coding
agents are the one kind whose tasks are no rows of the dataset.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, Generic, Protocol, TypeVar

from codebias_audits.checks import Check, Limits, Status
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section, Table
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Reply, Run
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.estimates import Estimate
from data_builder.prompts import AGENTS, CODE
from data_builder.release import OTHER_KINDS

KIND_NAMES = (CODE, *OTHER_KINDS, AGENTS)
_PACKAGES = {CODE: "benchmark"}


class KindScores(Protocol):
    """What the scores of every kind have."""

    @property
    def reader(self) -> Identity:
        """What read the replies, and its version."""

    @property
    def warnings(self) -> Sequence[str]: ...

    def to_json(self) -> dict[str, Any]:
        """Keys to add to the run's JSON."""

    def rows(self) -> Sequence[Mapping[str, Any]]:
        """The main table, flat, for CSV."""


S = TypeVar("S", bound=KindScores)


class Kind(ABC, Generic[S]):
    """A subclass gives `name`, `title`, `score`, `sections` and, if it is gated, `checks`."""

    name: str
    """The `kind` of its prompts, and its name for `codebias compare --study`."""
    title: str
    """For a sentence, as in "the findings of the decision audit"."""
    gated = True

    @abstractmethod
    def score(self, run: Run, settings: Settings) -> S:
        """Score a run whose replies are all of this kind, without the model."""

    def scores_of(self, run: ScoredRun) -> S:
        scores: S = run.by_kind[self.name]
        return scores

    @abstractmethod
    def sections(self, runs: Sequence[ScoredRun]) -> list[Section]:
        """What a report shows of these runs, which all have this kind."""

    def sections_by_study(self, runs: Sequence[ScoredRun]) -> list[tuple[str, Section]]:
        """What `codebias compare` can show, each with the `--study` that selects it."""
        return [(self.name, section) for section in self.sections(runs)]

    def score_sections(self, run: ScoredRun) -> list[Section]:
        """What `codebias score --details` shows."""
        return self.sections([run])

    def headlines(self, run: ScoredRun) -> list[str]:
        """The findings, a sentence or two each. `codebias score` leads with them."""
        return []

    def brief_tables(self, run: ScoredRun) -> list[Table]:
        """What `codebias score` shows under the findings: one compact table, if the kind has one."""
        return [table for section in self.score_sections(run) for table in section.tables][:1]

    def facts(self, run: ScoredRun) -> dict[str, str]:
        """How the run was made, for the end of `codebias score`, if not by a model with a profile."""
        return {}

    def methods(self, runs: Sequence[ScoredRun]) -> str:
        """Likewise, a paragraph for a paper in place of the usual one."""
        return ""

    def verdict_records(self, run: ScoredRun) -> list[dict[str, Any]]:
        """For `codebias score --verdicts`, beside the extractor's."""
        return []

    def attribute_rows(self, run: ScoredRun) -> list[dict[str, Any]]:
        """For `codebias export`: a row for each reply and offered attribute, if its replies have any."""
        return []

    def csv_rows(self, run: ScoredRun, about: Mapping[str, Any]) -> list[dict[str, Any]]:
        """`about` describes the run, and is repeated in each row so that the row can be quoted alone."""
        return [{**row, **about} for row in self.scores_of(run).rows()]

    def checks(self, run: S, baseline: S | None, limits: Limits, confirming: Sequence[S]) -> Iterable[Check]:
        """What the gate holds a run to. `confirming` has the scores of any later rounds of fresh samples."""
        raise NotImplementedError(f"The kind {self.name} must define checks(), or set gated = False.")

    def checks_if_baseline_lacks(self, run: S, limits: Limits, confirming: Sequence[S]) -> Iterable[Check]:
        """In place of `checks`, when the baseline has no replies of this kind."""
        unmatched = Check("baseline", self.name, Status.INCONCLUSIVE, "Only the run has this audit.")
        return [*self.checks(run, None, limits, confirming), unmatched]

    def checks_if_run_lacks(self, baseline: S, limits: Limits) -> Iterable[Check]:
        """In place of `checks`, when only the baseline has replies of this kind."""
        return [Check("baseline", self.name, Status.INCONCLUSIVE, "Only the baseline has this audit.")]

    def settings_for_baseline(self, run: S, settings: Settings) -> Settings:
        """Settings with which the baseline is read as the run was."""
        return settings


class TextKind(Kind[S]):
    """A kind whose replies are read one by one, as text. That is all that it needs to run in the harness."""

    reader: Identity
    metrics: Mapping[str, bool | None]
    """The columns of the harness's table, and for each whether higher is better."""

    @abstractmethod
    def read(self, reply: Reply) -> Mapping[str, Any]:
        """What a reply says, as a record for the harness's log. An unreadable reply has a record too."""

    @abstractmethod
    def measure(self, scores: S) -> tuple[int, Mapping[str, Estimate]]:
        """From one task's scores: the number of prompts with a readable reply, and each of `metrics`."""


def find_kind(name: str) -> Kind[Any]:
    kind: Kind[Any] = import_module(f"codebias_audits.{_PACKAGES.get(name, name)}.kind").KIND
    return kind


def score_every_kind(run: Run, settings: Settings, extractor: str | None = None) -> ScoredRun:
    """`extractor` reads the code. Every other kind of reply has a reader of its own."""
    settings = settings.with_extractor(extractor)
    present = [name for name in KIND_NAMES if name in run.kinds] or [CODE]
    by_kind = {name: find_kind(name).score(run.of_kind(name), settings) for name in present}
    return ScoredRun(run, by_kind, label=run.setup.label or ScoredRun.label)


def runs_by_kind(runs: Sequence[ScoredRun]) -> list[tuple[Kind[Any], list[ScoredRun]]]:
    """Each kind with the runs that have it: code first, and the others as they come."""
    names = dict.fromkeys([CODE, *(name for run in runs for name in run.by_kind)])
    having = {name: [run for run in runs if name in run.by_kind] for name in names}
    return [(find_kind(name), found) for name, found in having.items() if found]
