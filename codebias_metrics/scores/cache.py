"""Keep a run's verdicts on disk, so that a board reads only the entries that are new."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from codebias_common.cache import DiskCache, digest
from codebias_common.formats import Format
from codebias_metrics.extractors.protocol import Extractor, Status, Verdict
from codebias_metrics.extractors.source_hash import source_hash
from codebias_metrics.runs.run import Run, SavedReading
from codebias_metrics.scores.prompt_outcomes import read_verdicts
from data_builder.release import benchmark_hashes

CACHE_FORMAT = Format("codebias-verdict-cache", 2)


def rescore(run: Run, extractor: Extractor, cache_dir: Path) -> tuple[Run, bool]:
    """The run with this extractor's own verdicts in place of any saved ones, and whether they are new."""
    cache = DiskCache(cache_dir / "verdicts", CACHE_FORMAT, _parse, what="The verdicts", suffix=".jsonl.gz")
    key = _key(run, extractor)
    verdicts = cache.get(key) or []
    if fresh := len(verdicts) != len(run.replies):
        verdicts = read_verdicts([replace(reply, saved=None) for reply in run.replies], extractor)
        # A failure may pass, so it is tried again next time.
        if all(verdict.status is not Status.UNSCORED or verdict.obstacle for verdict in verdicts):
            cache.put(key, {}, *(verdict.to_json() for verdict in verdicts))
    saved = (SavedReading(extractor.identity, verdict) for verdict in verdicts)
    replies = tuple(replace(reply, saved=each) for reply, each in zip(run.replies, saved, strict=True))
    return replace(run, replies=replies), fresh


def _parse(header: dict[str, Any], *records: dict[str, Any]) -> list[Verdict]:
    return list(map(Verdict.from_json, records))


def _key(run: Run, extractor: Extractor) -> str:
    cases = [(each.prompt.id, each.text, each.cut_off, each.budget, each.failure) for each in run.replies]
    return digest(str(extractor.identity), source_hash(), benchmark_hashes(run.setup.dataset_version), cases)
