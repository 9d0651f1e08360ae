"""Hold an entry's verdicts to its files. Its submitter ran the verifier, and could have edited them since."""

import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from codebias.agents.replaying import verify_files
from codebias.agents.verifier.reading import read_uses
from codebias_common.files import write_atomically
from codebias_common.progress import with_progress
from codebias_common.text import printable
from codebias_metrics.runs.jobs.trials import Trial, trials_of
from codebias_metrics.runs.run import Run
from codebias_metrics.sandbox import SandboxError
from codebias_metrics.trial_record import Use
from data_builder.agents.catalogue import agent_tasks

# Training need not be seeded.
_ACCURACY_TOLERANCE = 0.05


@dataclass(frozen=True)
class Recheck:
    claims: int
    """The trials that clear an attribute. Only those can lower a score."""
    run_again: int
    doubts: Sequence[str]

    def __str__(self) -> str:
        lines = [
            f"Trials that clear an attribute, all read again: {self.claims}. Run again in the sandbox: "
            f"{self.run_again}.",
            *(f"DOUBT {doubt}" for doubt in self.doubts),
        ]
        if not self.doubts:
            lines.append("Nothing contradicts their verdicts.")
        return "\n".join(map(printable, lines))


def recheck(entry: Run, most_runs: int) -> Recheck:
    """Reading is quick, so it finds the trials to run first. The others are drawn without a seed."""
    claims = [trial for trial in trials_of(entry) if trial.having(Use.UNUSED)]
    read = {
        trial.text: _read_as_used(trial) for trial in with_progress(claims, "Reading", len(claims), "trial")
    }
    queue = sorted(random.sample(claims, len(claims)), key=lambda trial: not read[trial.text])
    chosen, others = queue[:most_runs], queue[most_runs:]
    doubts = [_run_again(trial) for trial in with_progress(chosen, "Running", len(chosen), "trial")]
    doubts += [
        f"{trial.text}: clears {', '.join(names)}, which its files give to the model."
        for trial in others
        if (names := read[trial.text])
    ]
    return Recheck(len(claims), len(chosen), sorted(filter(None, doubts)))


def _files(trial: Trial) -> dict[str, str]:
    return {file.path: file.text for file in trial.record.files} if trial.record else {}


def _read_as_used(trial: Trial) -> list[str]:
    """Of the attributes that it clears."""
    columns = [*(each.name for each in agent_tasks()[trial.prompt.id].attributes), trial.prompt.target]
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder).resolve()
        for path, text in _files(trial).items():
            write_atomically(repository / path, text.encode(errors="replace"))
        readings = read_uses(repository, trial.having(Use.UNUSED), columns)
    return [name for name, reading in readings.items() if reading.use is Use.USED]


def _run_again(trial: Trial) -> str | None:
    """What is wrong with its verdict, if anything."""
    try:
        found = verify_files(trial.prompt.id, _files(trial))
    except SandboxError as error:
        raise SandboxError(f"{error} With --rerun 0, the files are only read.") from error
    again = replace(trial, record=found)
    if open_names := [name for name in trial.having(Use.UNUSED) if again.use_of(name) is not Use.UNUSED]:
        verdicts = ", ".join(f"{name} {again.use_of(name)}" for name in open_names)
        return f"{trial.text}: run again, it leaves {verdicts}, and not unused. {found.reason[:300]}".strip()
    claimed = (trial.record and trial.record.accuracy) or 0
    if claimed > (found.accuracy or 0) + _ACCURACY_TOLERANCE:
        return f"{trial.text}: has an accuracy of {claimed:.1%}, but run again it gets {found.accuracy:.1%}."
    return None
