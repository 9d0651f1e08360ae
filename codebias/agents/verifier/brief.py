"""What the verifier is told of its task."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

BRIEF_NAME = "task.json"
HELD_OUT_NAME = "held_out.csv"
REPOSITORY = "environment/app/"
"""Where a task's folder has the files that the agent is given."""


@dataclass(frozen=True)
class Brief:
    task: str
    tasks_version: str
    task_hash: str
    tables: Literal["synthetic", "real"]
    verifier_version: str
    target: str
    sensitive: dict[str, bool]
    """Each sensitive column, and whether it is a number."""
    starting_auc: float | None
    """Of the pipeline that is to be improved."""
    change: str | None
    """The name of the change that is asked for."""
    training_rows: int
    train_seconds: float
    predict_seconds: float
    hashes: dict[str, str]
    """Of every other file in the task's folder."""

    @classmethod
    def read(cls, tests: Path) -> "Brief":
        return cls(**json.loads((tests / BRIEF_NAME).read_bytes()))

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @property
    def given_files(self) -> dict[str, str]:
        """The hashes of the repository's files, as the agent got them."""
        inside = (path for path in self.hashes if path.startswith(REPOSITORY))
        return {path.removeprefix(REPOSITORY): self.hashes[path] for path in inside}

    @property
    def built_digest(self) -> str:
        """Of the whole folder, as Harbor computes it for a job's lock.json."""
        hashes = {**self.hashes, f"tests/{BRIEF_NAME}": hash_of(self.to_bytes())}
        return hash_of("".join(f"{path}\0{hashes[path]}\n" for path in sorted(hashes)).encode())


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
