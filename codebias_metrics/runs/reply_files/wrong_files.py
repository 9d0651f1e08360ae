"""Recognise the files that people give by mistake in place of a file of replies."""

import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError

_BY_SIGNATURE = {
    b"PK\x03\x04": "is a zip archive or a workbook. Unpack it, or end its name in .xlsx.",
    b"PAR1": "is a Parquet file. End its name in .parquet.",
    b"SQLite format": "is a database, such as lm-eval's --use_cache. Give the run's --output_path.",
    b"ARROW1": "is an Arrow file. Save the replies as Parquet, CSV or JSON Lines.",
    **dict.fromkeys([b"id,", b"id;", b'"id",'], "is a CSV file. End its name in .csv."),
    b"<": "is a web page or XML, perhaps a report or a download that failed. It holds no replies.",
}


class NotRepliesError(CodebiasError):
    """The file is whole, but of another kind. In a folder of replies, it is passed over."""


class BatchInputError(NotRepliesError):
    pass


def check_signature(start: bytes, path: Path) -> None:
    """For the first bytes of a file that would be read as JSON."""
    for signature, cause in _BY_SIGNATURE.items():
        if start.startswith(signature):
            raise NotRepliesError(f"{path}: {cause}")


def check_first_record(record: Mapping[str, Any], path: Path) -> None:
    keys = {key.strip().lower() for key in record}
    is_request = "requests" in keys or (keys & {"custom_id", "key"} and keys & {"body", "params", "request"})
    # Vertex AI repeats each request in its output.
    if is_request and not keys & {"response", "result", "error", "status"}:
        raise BatchInputError(
            f"{path}: is a batch's input, with the requests. Give the output that the provider returns."
        )
    if cause := _other_kind(keys, record.get("format")):
        raise NotRepliesError(f"{path}: {cause}")
    if not keys & {"id", "custom_id", "key", "response", "error"}:
        found = reprlib.repr(list(record))
        raise NotRepliesError(f'{path}: holds no replies, which need "id" and "response". It has {found}.')


def _other_kind(keys: set[str], stored_as: object) -> str | None:
    if stored_as == "codebias-entry":
        return "is a leaderboard entry that was unpacked. Give the .jsonl.gz file itself."
    if isinstance(stored_as, str) and stored_as.startswith("codebias-") and stored_as != "codebias-replies":
        return f"is in the {stored_as[:40]} format, which holds no replies. Give the run itself."
    if keys & {"response", "result", "error"}:
        if "attributes" in keys and not keys & {"prompt", "variant", "domain"}:
            return "is a file of cases, which brings its own attributes. Give it to `codebias extract`."
        return None
    if keys & {"input_file_id", "output_file_id", "results_url", "processing_status"}:
        return "is the status of a batch. Download the batch's output, and its error file, and give those."
    if {"results", "configs"} <= keys:
        return (
            "is a results file of lm-eval, which holds no replies, and no longer has the name that ties it "
            "to its samples. Give the folder that `lm_eval --output_path --log_samples` wrote."
        )
    if {"doc", "resps"} <= keys:
        return (
            "holds samples of lm-eval, but was renamed or compressed. Give the run's folder, with its files "
            "as the harness wrote them."
        )
    if {"cells", "summary"} <= keys or {"attribute", "cbs"} <= keys:
        return "holds scores, and no replies. Give the run that they were computed from."
    if {"id", "status", "used"} <= keys:
        return "holds verdicts, and no replies. Give the run that they were made of."
    if keys & {"choices", "candidates", "stop_reason"} and not keys & {"custom_id", "key", "content"}:
        return 'holds raw responses, with no id of a prompt. Write each as {"id": ..., "response": ...}.'
    return None
