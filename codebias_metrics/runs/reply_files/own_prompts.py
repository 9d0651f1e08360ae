"""A user's own prompts, as JSON Lines. With "response" added to each line, it is a file of replies."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from codebias_common.files import read_json_lines, write_json_lines
from codebias_metrics.runs.reply_files.rows import REPLIES_FORMAT
from codebias_metrics.runs.run import read_row
from data_builder.prompts import Prompt


def write_prompts_file(path: Path, prompts: Iterable[Prompt]) -> None:
    write_json_lines(path, ({**prompt.to_json(), **REPLIES_FORMAT.stamp()} for prompt in prompts))


def read_prompts_file(path: Path) -> Sequence[Prompt]:
    """Each of a folder's many tasks asks for it, so it is read again only when it has changed."""
    return _read(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=4)
def _read(path: Path, changed: int) -> tuple[Prompt, ...]:
    prompts = []
    for line, row in read_json_lines(path):
        REPLIES_FORMAT.check(row, f"{path}, line {line}")
        prompts.append(read_row(row, f"{path}, line {line}"))
    return tuple(prompts)
