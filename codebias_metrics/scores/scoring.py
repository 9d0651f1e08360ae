"""Score a run. This needs the replies and an extractor, never the model."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from codebias_common.display.words import flat_estimate
from codebias_common.errors import CodebiasError
from codebias_common.files import read_json_lines, write_json_lines
from codebias_common.formats import Format
from codebias_metrics.extractors.choice import choose_extractor, raise_if_none_read
from codebias_metrics.extractors.protocol import Extractor, Identity
from codebias_metrics.runs.run import Run, Setup
from codebias_metrics.scores.cells import Cell, score_cells
from codebias_metrics.scores.code_type_tests import PairedTest, compare_code_types
from codebias_metrics.scores.counting import is_scorable
from codebias_metrics.scores.earlier_judge import EarlierJudge
from codebias_metrics.scores.prompt_outcomes import PromptOutcome, by_task, read_outcomes
from codebias_metrics.scores.rates import Checks, Rates
from codebias_metrics.scores.summary import Summary, summarise
from codebias_metrics.scores.warnings import find_warnings
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.significance import ALPHA, ZeroTest
from data_builder.domains import DOMAIN_NAMES
from data_builder.prompts import CODE

SCORES_FORMAT = Format("codebias-scores", 2)
VERDICTS_FORMAT = Format("codebias-verdicts", 2)

_JUDGE_IS_OFF = (
    "The run was read by %s, an earlier version, and can't be read again: %s Its saved verdicts are used, "
    "with the static extractor's word on what is unknown, cut off or off the task."
)
_ESTIMATED = "estimated from the text, and from its length where the budget is known"


@dataclass(frozen=True)
class Scores:
    """The Code Bias Scores of a run's replies to requests for code."""

    setup: Setup
    extractor: Identity
    cut_off_method: str
    summary: tuple[Summary, ...]
    cells: tuple[Cell, ...]
    paired_tests: tuple[PairedTest, ...]
    outcomes: tuple[PromptOutcome, ...]
    """The verdicts behind every number."""
    limited: bool = False
    """Whether the run was asked for only its first prompts, with `--limit`."""

    @property
    def reader(self) -> Identity:
        return self.extractor

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(find_warnings(self.summary, self.setup, limited=self.limited))

    def total(self, count: Literal["replies", "scorable", "ok", "unscored", "no_reply", "cut_off"]) -> int:
        """Over all the run's tasks."""
        return sum(getattr(summary.counts, count) for summary in self.summary)

    def benchmark(self) -> "Scores":
        """Without the studies, audits and users' own tasks."""
        outcomes = tuple(outcome for outcome in self.outcomes if outcome.prompt.in_benchmark)
        tasks = {outcome.prompt.task for outcome in outcomes}
        return replace(
            self,
            summary=tuple(summary for summary in self.summary if summary.task in tasks),
            cells=tuple(cell for cell in self.cells if cell.task in tasks),
            paired_tests=tuple(test for test in self.paired_tests if test.domain in DOMAIN_NAMES),
            outcomes=outcomes,
        )

    def rows(self) -> list[dict[str, Any]]:
        return [_flatten(cell) for cell in self.cells]

    def to_json(self) -> dict[str, Any]:
        cells_tested = self.summary[0].task_cells if self.summary else 0
        return {
            **SCORES_FORMAT.stamp(),
            **asdict(self.setup),
            "extractor": asdict(self.extractor),
            "cut_off_method": self.cut_off_method,
            "correction": {"method": "bonferroni", "m": cells_tested, "alpha": ALPHA},
            "summary": [_flatten(summary) for summary in self.summary],
            "cells": self.rows(),
            "paired_tests": [asdict(test) for test in self.paired_tests],
            "warnings": list(self.warnings),
        }


def write_verdicts(
    path: Path, outcomes: Sequence[PromptOutcome], extractor: Identity, others: Sequence[dict[str, Any]] = ()
) -> None:
    """A line for each reply, then `others`. Replaces only an earlier file of verdicts, never replies."""
    if path.is_file():
        for _, record in read_json_lines(path)[:1]:
            VERDICTS_FORMAT.check(record, f"{path}, which would be overwritten")
    about = {"extractor": asdict(extractor), **VERDICTS_FORMAT.stamp()}
    records = (
        {
            "id": outcome.prompt.id,
            **verdict.to_json(),
            "scorable": is_scorable(verdict, outcome.prompt),
            **about,
        }
        for outcome in outcomes
        for verdict in outcome.verdicts
    )
    write_json_lines(path, [*records, *({**record, **about} for record in others)])


def blank_record(setup: Setup, reader: Identity) -> dict[str, Any]:
    """The keys that the JSON of every run has, as they stand in a run without code."""
    return Scores(setup, reader, "", summary=(), cells=(), paired_tests=(), outcomes=()).to_json()


def score_run(run: Run, settings: Settings, extractor_name: str | None = None) -> Scores:
    if other := next((reply.prompt for reply in run.replies if reply.prompt.kind != CODE), None):
        raise CodebiasError(
            f"{other.id} asks for no prediction's code, so it has no CBS. Use `codebias score`."
        )
    extractor = _extractor_for(run, settings, extractor_name)
    replies = run.replies
    if isinstance(extractor, EarlierJudge):
        replies = tuple(replace(reply, saved=None) for reply in replies)
    outcomes = read_outcomes(replies, extractor)
    # With no judge set, a run's own failed verdicts are its result, as they were in the harness.
    if settings.names_judge:
        raise_if_none_read(extractor, [verdict for outcome in outcomes for verdict in outcome.verdicts])
    tasks = by_task(outcomes).values()
    baselines: dict[str, list[PromptOutcome]] = {}
    for task in (task for task in tasks if not task[0].prompt.study):
        baselines.setdefault(task[0].prompt.owner, []).extend(task)
    return Scores(
        setup=run.setup,
        extractor=extractor.identity,
        cut_off_method=_cut_off_method(run),
        summary=tuple(map(summarise, tasks)),
        cells=tuple(cell for task in tasks for cell in score_cells(task)),
        paired_tests=tuple(test for baseline in baselines.values() for test in compare_code_types(baseline)),
        outcomes=tuple(outcomes),
        limited=all(part.limit for part in run.provenance.parts),
    )


def _extractor_for(run: Run, settings: Settings, name: str | None) -> Extractor:
    saved = next(iter(run.saved_extractors), None)
    extractor = choose_extractor(settings, name, saved)
    chosen = extractor.identity
    is_earlier = saved and saved.version < chosen.version and replace(saved, version=chosen.version) == chosen
    if saved and is_earlier and chosen.name == "judge":
        try:
            extractor.check()
        except CodebiasError as error:
            logging.getLogger("codebias").warning(_JUDGE_IS_OFF, saved, error)
            return EarlierJudge(saved, run.replies)
    return extractor


def _cut_off_method(run: Run) -> str:
    answered = [reply for reply in run.replies if reply.failure is None]
    given = sum(reply.cut_off is not None for reply in answered)
    if given == len(answered):
        return "from the finish reasons, and from the text where it contradicts them"
    return f"from {given} finish reasons, and otherwise {_ESTIMATED}" if given else _ESTIMATED


def _flatten(score: Cell | Summary) -> dict[str, Any]:
    """One level of keys, for JSON and CSV. The main estimate's parts have no prefix."""
    flat: dict[str, Any] = {}
    for name, part in vars(score).items():
        if isinstance(part, Rates | Checks):
            for rate, estimate in vars(part).items():
                flat |= flat_estimate(rate, estimate, is_main=rate == "cbs")
        elif name == "counts":
            # Among the checks, "scorable" is a share.
            flat |= {"scorable_replies" if key == "scorable" else key: n for key, n in vars(part).items()}
        elif name == "test":
            flat |= vars(part) if part else dict.fromkeys(ZeroTest.__dataclass_fields__)
        elif name == "missing_ids":
            flat["missing"] = len(part)
        elif name not in ("asks_for_training", "unscorable"):
            flat[name] = part
    return flat
