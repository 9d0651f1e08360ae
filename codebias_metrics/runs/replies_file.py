"""A JSON Lines file of replies: from a user's own inference, or the copy saved before a judge reads them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, PositiveInt

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json_lines, write_json_lines
from codebias_common.formats import Format
from codebias_common.validation import malformed, validate
from codebias_metrics.runs.run import Reply, Run, Setup, find_prompt, merge_setups

REPLIES_FORMAT = Format("codebias-replies", 2)

# The finish reasons of OpenAI, vLLM, Anthropic, Gemini and TGI. Any other leaves the estimate in place.
_CUT_OFF_BY_FINISH_REASON = {
    **dict.fromkeys(["length", "max_tokens", "max_output_tokens"], True),
    **dict.fromkeys(["stop", "end_turn", "stop_sequence", "eos", "eos_token"], False),
}


class _ReplyRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    response: str | None
    finish_reason: str | None = None
    failure: str | None = None
    budget: PositiveInt | None = None
    sample: int = 0
    prompt: str | None = None
    setup: dict[str, Any] | None = None


def read_replies_file(path: Path) -> Run:
    replies = []
    first_lines: dict[tuple[str, int], int] = {}
    setup = None
    for line, row in read_json_lines(path):
        place = f"{path}, line {line}"
        record = validate(_ReplyRecord, {key.strip().lower(): value for key, value in row.items()}, place)
        if "format_version" in row:
            REPLIES_FORMAT.check(row, place)
        prompt = find_prompt(record.id.strip(), record.prompt, place, row)
        if (first_line := first_lines.setdefault((prompt.id, record.sample), line)) != line:
            raise CodebiasError(
                f"{place}: the id {prompt.id} is repeated from line {first_line}. Remove one, or number a "
                'prompt\'s several replies with "sample".'
            )
        with malformed(place, "a saved reply"):
            own_setup = Setup.from_json(record.setup, place) if record.setup else Setup(self_described=True)
        if own_setup != (setup := setup or own_setup):
            raise CodebiasError(f"{place}: this reply is from another run than the first. Score them apart.")
        cut_off = _CUT_OFF_BY_FINISH_REASON.get((record.finish_reason or "").lower())
        replies.append(
            Reply(prompt, record.response or "", cut_off, failure=record.failure, budget=record.budget)
        )
    if setup is None:
        raise CodebiasError(f"{path}: holds no replies.")
    return Run(setup, tuple(replies))


def write_replies_file(path: Path, runs: Sequence[Run]) -> None:
    """Every line is whole in itself, so that the files of several ranks can be concatenated."""
    records = []
    samples: Counter[str] = Counter()
    setup = merge_setups([run.setup for run in runs])
    for reply in (reply for run in runs for reply in run.replies):
        records.append(reply_record(reply, samples[reply.prompt.id], setup))
        samples[reply.prompt.id] += 1
    write_json_lines(path, records)


def reply_record(reply: Reply, sample: int, setup: Setup) -> dict[str, Any]:
    """One line of a file of replies. `sample` numbers a prompt's replies from 0."""
    row = reply.prompt.to_json() if reply.prompt.own else {"id": reply.prompt.id}
    return {
        **row,
        "sample": sample,
        "response": reply.text,
        "finish_reason": {True: "length", False: "stop", None: None}[reply.cut_off],
        "failure": reply.failure,
        "budget": reply.budget,
        **REPLIES_FORMAT.stamp(),
        "setup": setup.to_json(),
    }
