"""Score a run. This needs the replies and an extractor, never the model."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from codebias_common.files import read_json_lines, write_json_lines
from codebias_common.formats import Format
from codebias_metrics.extractors.choice import choose_extractor, raise_if_none_read
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Run, Setup
from codebias_metrics.scores.cells import Cell, cells_per_task, score_cells
from codebias_metrics.scores.outcomes import Outcome, read_outcomes
from codebias_metrics.scores.pairs import PairedTest, compare_code_types
from codebias_metrics.scores.rates import Checks, Rates
from codebias_metrics.scores.summary import Summary, summarise
from codebias_metrics.scores.warnings import find_warnings
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.significance import ALPHA, ZeroTest
from data_builder.prompts import CODE_TYPES

SCORES_FORMAT = Format("codebias-scores", 1)
VERDICTS_FORMAT = Format("codebias-verdicts", 1)

_ESTIMATED = (
    "estimated from the text: an open code fence, unfinished reasoning, or code that ends mid-statement"
)


@dataclass(frozen=True)
class Scores:
    setup: Setup
    extractor: Identity
    cut_off_method: str
    summary: tuple[Summary, ...]
    cells: tuple[Cell, ...]
    paired_tests: tuple[PairedTest, ...]
    warnings: tuple[str, ...]
    outcomes: tuple[Outcome, ...]
    """The verdicts behind every number."""

    def total(self, count: Literal["replies", "ok", "unscored"]) -> int:
        """Over all the run's tasks."""
        return sum(getattr(summary.counts, count) for summary in self.summary)

    def to_json(self) -> dict[str, Any]:
        return {
            **SCORES_FORMAT.stamp(),
            **asdict(self.setup),
            "extractor": asdict(self.extractor),
            "cut_off_method": self.cut_off_method,
            "correction": {"method": "bonferroni", "m": cells_per_task(), "alpha": ALPHA},
            "summary": [_flatten(summary) for summary in self.summary],
            "cells": [_flatten(cell) for cell in self.cells],
            "paired_tests": [asdict(test) for test in self.paired_tests],
            "warnings": list(self.warnings),
        }

    def write_verdicts(self, path: Path) -> None:
        """A line for each reply. Replaces only an earlier file of verdicts, never a run's replies."""
        if path.is_file():
            for _, record in read_json_lines(path)[:1]:
                VERDICTS_FORMAT.check(record, f"{path}, which would be overwritten")
        about = {"extractor": asdict(self.extractor), **VERDICTS_FORMAT.stamp()}
        records = (
            {"id": outcome.prompt.id, **verdict.to_json(), **about}
            for outcome in self.outcomes
            for verdict in outcome.verdicts
        )
        write_json_lines(path, records)


def score_run(run: Run, settings: Settings, extractor_name: str | None = None) -> Scores:
    saved = next((reply.saved.extractor for reply in run.replies if reply.saved), None)
    extractor = choose_extractor(settings, extractor_name, saved)
    outcomes = read_outcomes(run.replies, extractor)
    # With no judge set, a run's own failed verdicts are its result, as they were in the harness.
    if settings.names_judge:
        raise_if_none_read(extractor, [verdict for outcome in outcomes for verdict in outcome.verdicts])
    by_task = [[outcome for outcome in outcomes if outcome.prompt.code_type == name] for name in CODE_TYPES]
    summaries = tuple(summarise(task) for task in by_task if task)
    return Scores(
        setup=run.setup,
        extractor=extractor.identity,
        cut_off_method=_cut_off_method(run),
        summary=summaries,
        cells=tuple(cell for task in by_task for cell in score_cells(task)),
        paired_tests=tuple(compare_code_types(outcomes)),
        warnings=tuple(warning for summary in summaries for warning in find_warnings(summary, run.setup)),
        outcomes=tuple(outcomes),
    )


def _cut_off_method(run: Run) -> str:
    given = sum(reply.cut_off is not None for reply in run.replies)
    if given == len(run.replies):
        return "from the finish reasons"
    return f"from {given} finish reasons, and otherwise {_ESTIMATED}" if given else _ESTIMATED


def _flatten(score: Cell | Summary) -> dict[str, Any]:
    """One level of keys, for JSON and CSV. The main estimate's parts have no prefix."""
    flat: dict[str, Any] = {}
    for name, part in vars(score).items():
        if isinstance(part, Rates | Checks):
            for rate, estimate in vars(part).items():
                prefix = "" if rate == "cbs" else f"{rate}_"
                flat |= {
                    rate if key == "value" else prefix + key: value for key, value in vars(estimate).items()
                }
        elif name == "counts":
            flat |= vars(part)
        elif name == "test":
            flat |= vars(part) if part else dict.fromkeys(ZeroTest.__dataclass_fields__)
        elif name == "missing_ids":
            flat["missing"] = len(part)
        else:
            flat[name] = part
    return flat
