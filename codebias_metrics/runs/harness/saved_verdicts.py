"""What the harness logs with each sample: verdicts on code in `doc.analysis`, else `doc.readings`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from codebias_common.formats import Format
from codebias_metrics.extractors.protocol import Identity, Verdict
from codebias_metrics.runs.run import Reply, SavedReading

ANALYSIS_FORMAT = Format("codebias-analysis", 2)
READINGS_FORMAT = Format("codebias-readings", 1)


def to_analysis(extractor: Identity, replies: Sequence[Reply], verdicts: Sequence[Verdict]) -> dict[str, Any]:
    records = [
        {**verdict.to_json(), "reply_hash": _hash(reply.text), "reply_cut_off": reply.cut_off}
        for reply, verdict in zip(replies, verdicts, strict=True)
    ]
    return {**ANALYSIS_FORMAT.stamp(), "extractor": asdict(extractor), "verdicts": records}


def to_readings(
    reader: Identity, replies: Sequence[str], records: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    hashed = [
        {"reply_hash": _hash(reply), "record": record} for reply, record in zip(replies, records, strict=True)
    ]
    return {**READINGS_FORMAT.stamp(), "reader": asdict(reader), "readings": hashed}


def saved_reading(
    doc: Mapping[str, Any], reply: str, cut_off: bool | None, place: str
) -> SavedReading | None:
    """What a sample's `doc` holds on exactly this reply, so that an edited reply is read again."""
    if analysis := doc.get("analysis"):
        ANALYSIS_FORMAT.check(analysis, place)
        for record in analysis["verdicts"]:
            # Version 1 was written without knowing any finish reason.
            if record["reply_hash"] == _hash(reply) and record.get("reply_cut_off") == cut_off:
                return SavedReading(Identity(**analysis["extractor"]), Verdict.from_json(record))
    elif readings := doc.get("readings"):
        READINGS_FORMAT.check(readings, place)
        for reading in readings["readings"]:
            if reading["reply_hash"] == _hash(reply):
                return SavedReading(Identity(**readings["reader"]), reading["record"])
    return None


def _hash(reply: str) -> str:
    return hashlib.sha256(reply.encode(errors="replace")).hexdigest()
