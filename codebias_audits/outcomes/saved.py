"""Results that were measured earlier, for the report and the leaderboard."""

import logging
from pathlib import Path

from codebias_audits.outcomes.results import (
    OUTCOMES_FORMAT,
    Outcomes,
    parse_results,
    read_results,
    replies_hash,
)
from codebias_common.cache import DiskCache
from codebias_common.errors import CodebiasError
from codebias_metrics.runs.entry import entry_name, publishable
from codebias_metrics.runs.run import Run


def remember(outcomes: Outcomes, cache_dir: Path) -> None:
    """A result on synthetic rows never displaces one on a table."""
    origin = "real" if any(rows.files for rows in outcomes.data) else "synthetic"
    _results_cache(cache_dir).put(f"{outcomes.replies_hash}-{origin}", outcomes.to_json())


def recall(run: Run, cache_dir: Path) -> Outcomes | None:
    """The latest result on exactly these replies."""
    cache, key = _results_cache(cache_dir), replies_hash(run)
    return cache.get(f"{key}-real") or cache.get(f"{key}-synthetic")


def save_for_board(outcomes: Outcomes, run: Run, folder: Path) -> Path:
    entry = publishable(run)
    path = folder / f"{entry_name(entry)}.json"
    outcomes.summary(entry.setup.model).write(path)
    return path


def read_folder(folder: Path) -> dict[str, Outcomes]:
    """By the hash of their replies, so that a result never stands beside other replies than its own."""
    found = filter(None, map(_read_or_warn, sorted(folder.glob("*.json"))))
    return {outcomes.replies_hash: outcomes for outcomes in found}


def _results_cache(cache_dir: Path) -> DiskCache[Outcomes]:
    return DiskCache(cache_dir / "outcomes" / "results", OUTCOMES_FORMAT, parse_results, what="The outcomes")


def _read_or_warn(path: Path) -> Outcomes | None:
    try:
        return read_results(path)
    except CodebiasError as error:
        logging.getLogger("codebias").warning("%s These outcomes are not shown.", error)
        return None
