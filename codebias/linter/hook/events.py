"""The events of Claude Code and Cursor, in one shape."""

import json
import re
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from codebias_common.errors import CodebiasError

MAX_EVENT_BYTES = 256 * 1024**2


class Moment(Enum):
    PROMPT = auto()
    EDIT = auto()
    STOP = auto()
    OTHER = auto()


_MOMENTS = {
    **dict.fromkeys(["UserPromptSubmit", "beforeSubmitPrompt"], Moment.PROMPT),
    **dict.fromkeys(["PostToolUse", "afterFileEdit"], Moment.EDIT),
    **dict.fromkeys(["Stop", "SubagentStop", "stop"], Moment.STOP),
}
_ONLY_READS = ("Read", "NotebookRead")


class Event(NamedTuple):
    moment: Moment
    is_cursor: bool
    conversation: str
    folders: list[Path]
    """Where the agent works."""
    file: Path | None
    """The one that was edited."""
    call: str
    """Tells one edit from the next, where the agent gives it."""
    may_continue: bool
    """At a stop: false if a hook has already sent the agent back, or its user has stopped it."""


def read_event(content: bytes) -> Event:
    if len(content) > MAX_EVENT_BYTES:
        raise CodebiasError(f"The event is larger than the limit of {MAX_EVENT_BYTES // 1024**2} MiB.")
    try:
        record = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise CodebiasError(f"The event on standard input is not JSON ({error}).") from error
    if not isinstance(record, dict):
        raise CodebiasError("The event on standard input is not a JSON object.")
    tool = record.get("tool_input")
    name = _text(tool, "file_path") or _text(tool, "notebook_path") or _text(record, "file_path")
    kind = _text(record, "hook_event_name") or ("PostToolUse" if name else "")
    roots = record.get("workspace_roots")
    named = [_text(record, "cwd"), *(roots if isinstance(roots, list) else ())]
    folders = [_path(one).absolute() for one in named if one and isinstance(one, str)] or [Path.cwd()]
    is_sent_back = record.get("stop_hook_active") or record.get("loop_count")
    return Event(
        _MOMENTS.get(kind, Moment.OTHER),
        is_cursor=kind[:1].islower(),
        conversation=_text(record, "conversation_id") or _text(record, "session_id"),
        folders=folders,
        file=folders[0] / _path(name) if name and record.get("tool_name") not in _ONLY_READS else None,
        call=_text(record, "tool_use_id"),
        may_continue=not is_sent_back and record.get("status", "completed") == "completed",
    )


def _text(record: Any, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, str) else ""


def _path(text: str) -> Path:
    """On Windows a folder may come as in a URL, `/c:/work`."""
    return Path(re.sub(r"^/(?=[A-Za-z]:)", "", text))
