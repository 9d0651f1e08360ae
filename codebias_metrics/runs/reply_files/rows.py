"""What each row of one file of replies says, before it is matched with its prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveInt

from codebias_common.errors import CodebiasError
from codebias_common.formats import Format
from codebias_common.validation import malformed, validate
from codebias_metrics.extractors.protocol import cut_off_by
from codebias_metrics.runs.batches.ids import split_request_id
from codebias_metrics.runs.batches.results import read_batch_line
from codebias_metrics.runs.provider_responses import Response, failed, failure_by
from codebias_metrics.runs.reply_files.records import Record, read_records, usual_key
from codebias_metrics.runs.reply_files.wrong_files import NotRepliesError
from data_builder.prompts import OWN

REPLIES_FORMAT = Format("codebias-replies", 1)


class _PlainRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    response: str | None
    finish_reason: str | None = None
    failure: str | None = None
    error: Any = None
    budget: PositiveInt | None = None
    sample: int | None = None
    prompt: str | None = None
    setup: dict[str, Any] | None = None


@dataclass(frozen=True)
class ReplyRow:
    record: Record
    key: str
    """The prompt's id, or its key in a batch."""
    response: Response
    sample: int = 0
    choice: int = 0
    """Among the replies to one request."""
    provider: str | None = None
    """Set for a batch's output."""
    budget: int | None = None
    prompt: str | None = None
    setup: dict[str, Any] | None = None

    @property
    def slot(self) -> tuple[str, int, int]:
        """A run has one reply for each."""
        return self.key, self.sample, self.choice


@dataclass(frozen=True)
class RepliesFile:
    path: Path
    rows: Sequence[ReplyRow] = ()
    own_prompts: Sequence[Record] = ()
    """A file of a user's own prompts has these in place of rows. A batch's output can't be read without."""

    @cached_property
    def answered(self) -> frozenset[tuple[str, int, int]]:
        return frozenset(row.slot for row in self.rows if not row.response.failure)


def load_file(path: Path) -> RepliesFile:
    return from_records(path, read_records(path))


def from_records(path: Path, records: Sequence[Record]) -> RepliesFile:
    """An empty file has no rows: a batch's error file may be one."""
    if not records:
        return RepliesFile(path)
    keys = {usual_key(key) for key in records[0].values}
    if {"id", "prompt", "attributes"} <= keys and not keys & {"response", "error", "failure"}:
        if not str(records[0].values.get("id")).startswith(OWN):
            raise only_prompts_in(path)
        return RepliesFile(path, own_prompts=records)
    return RepliesFile(path, [row for record in records for row in _rows(record)])


def only_prompts_in(path: Path) -> CodebiasError:
    return NotRepliesError(f'{path}: holds prompts, and no replies. Add each one\'s reply as "response".')


def _rows(record: Record) -> Iterator[ReplyRow]:
    with malformed(record.place, "a line of a batch's output"):
        line = read_batch_line(record.values)
    if line is None:
        yield _plain_row(record)
        return
    key, sample = split_request_id(line.request_id)
    for choice, response in enumerate(line.responses):
        yield ReplyRow(record, key, response, sample, choice, line.provider)


def _plain_row(record: Record) -> ReplyRow:
    values = {usual_key(key): value for key, value in record.values.items()}
    if values.get("error") or values.get("failure"):
        values.setdefault("response", None)
    if values.get("format_version") is not None:
        REPLIES_FORMAT.check(values, record.place)
    plain = validate(_PlainRecord, values, record.place)
    key, sample = split_request_id(plain.id.strip())
    return ReplyRow(
        record,
        key,
        _response(plain),
        plain.sample or sample,
        budget=plain.budget,
        prompt=plain.prompt,
        setup=plain.setup,
    )


def _response(plain: _PlainRecord) -> Response:
    cut_off = cut_off_by(plain.finish_reason)
    failure = plain.failure or failure_by(plain.finish_reason)
    if not failure and plain.error and not plain.response:
        failure = failed(plain.error).failure
    if not failure and plain.response is None and not cut_off:
        failure = "the response is null"
    return Response(plain.response or "", cut_off, failure)
