"""Keep a run's verdicts on disk, so that a board reads only the entries that are new."""

import gzip
import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.files import read_compressed_json_lines, write_atomically
from codebias_common.formats import Format
from codebias_common.validation import malformed
from codebias_metrics.extractors.protocol import Extractor, Status, Verdict
from codebias_metrics.extractors.source import source_hash
from codebias_metrics.runs.run import Reply, Run, SavedVerdict
from codebias_metrics.scores.outcomes import read_verdicts
from data_builder.release import benchmark_hashes

CACHE_FORMAT = Format("codebias-verdict-cache", 2)


def rescore(run: Run, extractor: Extractor, cache_dir: Path) -> tuple[Run, bool]:
    """The run with this extractor's own verdicts in place of any saved ones, and whether they are new."""
    path = cache_dir / "verdicts" / f"{_key(run.replies, extractor)}.jsonl.gz"
    verdicts = _load(path)
    if fresh := len(verdicts) != len(run.replies):
        verdicts = read_verdicts([replace(reply, saved=None) for reply in run.replies], extractor)
        # A failure may pass, so it is tried again next time.
        if all(verdict.status is not Status.UNSCORED or verdict.obstacle for verdict in verdicts):
            _save(path, verdicts)
    saved = (SavedVerdict(extractor.identity, verdict) for verdict in verdicts)
    replies = tuple(replace(reply, saved=each) for reply, each in zip(run.replies, saved, strict=True))
    return replace(run, replies=replies), fresh


def _save(path: Path, verdicts: Sequence[Verdict]) -> None:
    lines = [json.dumps(CACHE_FORMAT.stamp()), *(json.dumps(verdict.to_json()) for verdict in verdicts)]
    try:
        write_atomically(path, gzip.compress("\n".join(lines).encode(), compresslevel=1))
    except CodebiasError as error:
        logging.getLogger("codebias").warning("%s The verdicts are not cached.", error)


def _load(path: Path) -> list[Verdict]:
    try:
        with malformed(str(path), "cached verdicts"):
            header, *records = (record for _, record in read_compressed_json_lines(path))
            CACHE_FORMAT.check(header, path)
            return list(map(Verdict.from_json, records))
    except CodebiasError:
        return []


def _key(replies: Sequence[Reply], extractor: Extractor) -> str:
    cases = [(reply.prompt.id, reply.text, reply.cut_off, reply.budget, reply.failure) for reply in replies]
    inputs = [str(extractor.identity), source_hash(), benchmark_hashes(), cases]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
