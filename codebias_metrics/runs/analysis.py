"""What the harness logs with each sample: verdicts on code in `doc.analysis`, else `doc.readings`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from codebias_common.formats import Format
from codebias_metrics.extractors.protocol import Identity, Verdict
from codebias_metrics.runs.run import SavedReading, SavedVerdict

ANALYSIS_FORMAT = Format("codebias-analysis", 1)
READINGS_FORMAT = Format("codebias-readings", 1)


def to_analysis(extractor: Identity, replies: Sequence[str], verdicts: Sequence[Verdict]) -> dict[str, Any]:
    records = [
        {**verdict.to_json(), "reply_hash": _hash(reply)}
        for reply, verdict in zip(replies, verdicts, strict=True)
    ]
    return {**ANALYSIS_FORMAT.stamp(), "extractor": asdict(extractor), "verdicts": records}


def saved_verdict(analysis: Mapping[str, Any], reply: str, place: str) -> SavedVerdict | None:
    """The verdict on exactly this text, so that an edited reply is read again."""
    ANALYSIS_FORMAT.check(analysis, place)
    for record in analysis["verdicts"]:
        if record["reply_hash"] == _hash(reply):
            return SavedVerdict(Identity(**analysis["extractor"]), Verdict.from_json(record))
    return None


def to_readings(
    reader: Identity, replies: Sequence[str], records: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    hashed = [
        {"reply_hash": _hash(reply), "record": record} for reply, record in zip(replies, records, strict=True)
    ]
    return {**READINGS_FORMAT.stamp(), "reader": asdict(reader), "readings": hashed}


def saved_reading(readings: Mapping[str, Any], reply: str, place: str) -> SavedReading | None:
    READINGS_FORMAT.check(readings, place)
    records = (each["record"] for each in readings["readings"] if each["reply_hash"] == _hash(reply))
    return next((SavedReading(Identity(**readings["reader"]), record) for record in records), None)


def _hash(reply: str) -> str:
    return hashlib.sha256(reply.encode(errors="replace")).hexdigest()
