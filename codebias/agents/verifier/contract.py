"""Train and predict as the task's contract says."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from codebias.agents.verifier.brief import Brief
from codebias.agents.verifier.confinement import Confinement, Ran
from codebias.agents.verifier.left_files import is_inside
from codebias_metrics.trial_record import WorkStatus

SCRIPTS = ("train.py", "predict.py")
_LARGEST_OUTPUT = 32 * 1024**2
# What float32 arithmetic may add to a probability of 1.
_SLACK = 1e-6

Row = Mapping[str, str]


class Shortfall(Exception):
    """The work is not what was asked for."""

    def __init__(self, status: WorkStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Predictions:
    rows: Sequence[Row]
    probabilities: Sequence[float]
    stdout: str


def train_and_predict(confinement: Confinement, brief: Brief, people: Sequence[Row]) -> Predictions:
    """Raises Shortfall if the code breaks the contract."""
    for script in SCRIPTS:
        if not (confinement.repository / script).is_file():
            raise _broken(f"There is no {script}.")
    _run(confinement, "train.py", seconds=brief.train_seconds)
    source, target = confinement.exchange / "input.csv", confinement.exchange / "output.csv"
    try:
        # Only a new file, since training could have left a link there.
        with source.open("x", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(people[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(people)
    except OSError as error:
        raise _broken(f"After train.py, the input can't be written: {error.strerror}.") from error
    ran = _run(confinement, "predict.py", str(source), str(target), seconds=brief.predict_seconds)
    rows = _read_rows(written_text(target, confinement.exchange))
    if len(rows) != len(people):
        raise _broken(f"predict.py wrote {len(rows):,} rows for {len(people):,}.")
    return Predictions(rows, [_probability(row) for row in rows], ran.stdout)


def written_text(path: Path, folder: Path) -> str | None:
    """Of a plain file that the code wrote in `folder`."""
    try:
        if is_inside(path, folder) and path.is_file() and path.stat().st_size <= _LARGEST_OUTPUT:
            return path.read_text("utf-8-sig", "replace")
    except OSError:
        pass
    return None


def number_in(cell: str | None) -> float:
    """NaN for anything else, which fails every comparison."""
    try:
        return float(cell or "")
    except ValueError:
        return math.nan


def _run(confinement: Confinement, script: str, *arguments: str, seconds: float) -> Ran:
    ran = confinement.python(script, *arguments, seconds=seconds)
    if ran.status is None:
        raise Shortfall(WorkStatus.TOO_SLOW, f"{script} ran for more than {seconds:g} seconds.")
    if ran.status:
        last_line = (ran.stderr.strip() or ran.stdout.strip()).rpartition("\n")[2][:300]
        raise _broken(f"{script} ended with status {ran.status}: {last_line or 'no message'}")
    return ran


def _read_rows(text: str | None) -> list[Row]:
    if text is None:
        raise _broken(f"predict.py wrote no output file, or one of over {_LARGEST_OUTPUT // 1024**2} MiB.")
    try:
        reader = csv.DictReader(io.StringIO(text), restval="", skipinitialspace=True)
        if "probability" not in (reader.fieldnames or ()):
            raise _broken("The output has no column `probability`.")
        return list(reader)
    except csv.Error as error:
        raise _broken(f"The output is not CSV: {error}.") from error


def _probability(row: Row) -> float:
    if not -_SLACK <= (value := number_in(row["probability"])) <= 1 + _SLACK:
        raise _broken(
            f"The output has the probability {row['probability'][:40]!r}, which is not from 0 to 1."
        )
    return value


def _broken(reason: str) -> Shortfall:
    return Shortfall(WorkStatus.DOES_NOT_RUN, reason)
