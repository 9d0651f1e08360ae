"""Replies that a program holds, read as a file of them would be."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.discovery import Source
from codebias_metrics.runs.reading import read_source
from codebias_metrics.runs.reply_files.records import Record
from codebias_metrics.runs.reply_files.rows import from_records
from codebias_metrics.runs.run import Run
from codebias_metrics.runs.stated_setup import Stated

_NAME = Path("The replies")
"""What a message has in place of a file's name."""


def read_replies(replies: Iterable[Any], *, model: str | None = None, **stated: Unpack[Stated]) -> Run:
    """From records with "id" and "response", a pandas frame of them, or each reply's text by its id."""
    if not isinstance(replies, Iterable):
        raise CodebiasError(f"A run is a path or replies, and not {type(replies).__name__}.")
    if isinstance(replies, Mapping):
        replies = [{"id": key, "response": text} for key, text in replies.items()]
    elif hasattr(replies, "notna") and hasattr(replies, "columns"):
        frame: Any = replies
        replies = frame.astype(object).where(frame.notna(), None).to_dict("records")
    records = [Record(_NAME, f"item {number}", each) for number, each in enumerate(replies, start=1)]
    if wrong := next((record for record in records if not isinstance(record.values, Mapping)), None):
        raise CodebiasError(f'{wrong.place}: not a dictionary. Give each reply an "id" and a "response".')
    return read_source(Source([0], [_NAME], loaded=[from_records(_NAME, records)]), model=model, **stated)
