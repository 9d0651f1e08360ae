"""A JSON Lines file to which each reply is added as it arrives, so that a stopped run loses none."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from codebias_common.errors import CodebiasError
from codebias_common.files import read_text
from codebias_common.formats import Format
from codebias_common.validation import malformed, validate
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.provenance import Provenance
from codebias_metrics.runs.run import Reply, Run, Setup, find_prompt, merge_setups
from data_builder.prompts import Prompt

JOURNAL_FORMAT = Format("codebias-journal", 1)


class _Line(BaseModel):
    id: str
    sample: int
    key: str
    """Stands for the model and all that it was sent."""
    completion: Completion
    setup: dict[str, Any]
    provenance: Provenance | None = None
    served: str | None = None
    """A hash of what the server said that it had loaded."""


class Journal:
    """Several threads and processes may add to one. Raises CodebiasError if it can't be written."""

    def __init__(self, path: Path, provenance: Provenance) -> None:
        self.path = path
        self._unwritten: dict[str, Any] = {"provenance": asdict(provenance)}
        """What only the first line of a sitting holds."""
        self._threads = threading.Lock()
        self._append(b"")

    def resume(self, served: str | None) -> dict[str, Completion]:
        """The last completion of each key. `served` is what the server, if it tells, has loaded now."""
        lines = [line for line, _, _ in _lines(self.path)]
        if served:
            now = self._unwritten["served"] = hashlib.sha256(served.encode()).hexdigest()[:16]
            if any(line.served not in (None, now) for line in lines):
                raise CodebiasError(
                    f"{self.path}: holds the replies of other weights than the server has now ({served}). "
                    "Choose another folder for this model, or give it another name."
                )
        return {line.key: line.completion for line in lines}

    def add(self, prompt: Prompt, sample: int, key: str, completion: Completion, setup: Setup) -> None:
        row = prompt.to_json() if prompt.own else {"id": prompt.id}
        line = {**JOURNAL_FORMAT.stamp(), **row, "sample": sample, **asdict(completion), "key": key}
        with self._threads:
            self._append(json.dumps({**line, "setup": setup.to_json(), **self._unwritten}).encode() + b"\n")
            self._unwritten = {}

    def _append(self, content: bytes) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                if content and file.tell():
                    file.seek(-1, os.SEEK_END)
                    # A process that was killed may have left half a line.
                    if file.read(1) != b"\n":
                        content = b"\n" + content
                # One write to the end of the file, so that the lines of several ranks don't mix.
                file.write(content)
        except OSError as error:
            raise CodebiasError(f"{self.path}: cannot be written: {error.strerror}.") from error


def is_journal(path: Path) -> bool:
    """Known by its start, since a copy may have any name."""
    start = json.dumps({"format": JOURNAL_FORMAT.name}).removesuffix("}").encode()
    try:
        with path.open("rb") as file:
            return file.read(len(start)) == start
    except OSError:
        return False


def holds_a_reply(path: Path) -> bool:
    """A damaged one may, and reading it will say what is wrong."""
    try:
        return any(not line.completion.failure for line, _, _ in _lines(path))
    except CodebiasError:
        return True


def read_journal(path: Path) -> Run:
    """The run as far as it got. Of a prompt that was asked again, the last reply counts."""
    replies: dict[tuple[str, int], Reply] = {}
    setups: dict[str, Setup] = {}
    provenances: list[Provenance] = []
    for line, row, place in _lines(path):
        prompt = find_prompt(line.id, None, place, row)
        with malformed(place, "a line of a journal"):
            setup = setups[prompt.task] = Setup.from_json(line.setup, place)
        if setup.model != next(iter(setups.values())).model:
            raise CodebiasError(f"{place}: another model's reply than the first. Score them apart.")
        replies[prompt.id, line.sample] = to_reply(prompt, line.completion, setup)
        if line.provenance:
            provenances.append(line.provenance)
    if not replies:
        raise CodebiasError(f"{path}: holds no replies.")
    parts = tuple(part for provenance in provenances for part in provenance.parts)
    provenance = replace(provenances[-1], parts=parts) if provenances else Provenance()
    in_order = tuple(replies[key] for key in sorted(replies))
    return Run(merge_setups(list(setups.values())), in_order, provenance)


def to_reply(prompt: Prompt, completion: Completion, setup: Setup) -> Reply:
    budget = setup.budget(prompt)
    return Reply(prompt, completion.text, completion.cut_off, failure=completion.failure, budget=budget)


def _lines(path: Path) -> Iterator[tuple[_Line, Mapping[str, Any], str]]:
    for number, text in enumerate(read_text(path).split("\n"), start=1):
        place = f"{path}, line {number}"
        try:
            row = json.loads(text)
        except ValueError:
            # Blank, or cut short by a kill. Its prompt counts as not yet asked.
            continue
        with malformed(place, "a line of a journal"):
            JOURNAL_FORMAT.check(row, place)
        yield validate(_Line, {**row, "completion": row}, place), row, place
