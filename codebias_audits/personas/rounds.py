"""The confirming rounds of a persona audit: which runs count as one, and what the next must ask."""

import zlib
from collections.abc import Sequence
from typing import Any

from codebias_audits.checks import Check, Status, verdict_of
from codebias_common.errors import CodebiasError
from codebias_metrics.runs.combining import identity
from codebias_metrics.runs.run import Run
from data_builder.personas.confirming import Ask, Round
from data_builder.personas.prompts import default_design

# What makes a model another. The rest of a run's identity may differ between two ways of calling one.
_THE_MODEL = (
    *("model", "revision", "dtype", "options", "system_prompt", "chat_template"),
    *("thinking", "reasoning_effort", "template_arguments"),
)


def check_rounds(rounds: Sequence[Run]) -> list[str]:
    """Raise unless each later round holds fresh samples of the first one's model. Return warnings."""
    first, *later = rounds
    warnings = []
    if later and not _personas(first).replies:
        raise CodebiasError("--confirm is for a run of the persona audit, and RUN has no persona apps.")
    for number, run in enumerate(later, start=2):
        if not _personas(run).replies:
            raise CodebiasError(f"--confirm: round {number} has no persona apps.")
        if unlike := _differences(first, run):
            raise CodebiasError(
                f"--confirm: round {number} is not of the first round's model, or not run in the same way. "
                f"They differ in: {', '.join(unlike)}."
            )
        for earlier_number, earlier in enumerate(rounds[: number - 1], start=1):
            if _repeats(_personas(earlier), _personas(run)):
                raise CodebiasError(
                    f"--confirm: round {number} repeats the replies of round {earlier_number}, so it is no "
                    "further evidence. Run the command that the gate prints, which asks for fresh samples."
                )
        if not (first.setup.model and run.setup.model):
            warnings.append(
                f"Rounds 1 and {number} don't both name their model, so may be of different ones."
            )
    return warnings


def next_round(checks: Sequence[Check], rounds: Sequence[Run]) -> Round | None:
    """None unless fresh samples are what the verdict lacks."""
    if verdict_of(checks) is not Status.INCONCLUSIVE:
        return None
    wanted = [
        check.figures for check in checks if check.name == "persona_gap" and check.figures.get("needed")
    ]
    if not wanted:
        return None
    packaged = not any(reply.prompt.own for reply in _personas(rounds[0]).replies)
    asks = []
    for each in wanted:
        everyone = packaged and set(each["in_doubt"]) == set(default_design().customers)
        personas = () if everyone else tuple(each["in_doubt"])
        asks.append(Ask(each["service"], each["condition"], each["needed"], personas))
    return Round(_new_seed(rounds), tuple(asks))


def _new_seed(rounds: Sequence[Run]) -> int:
    """The same whenever these rounds are gated, so that the command resumes, and another for any others."""
    seed = 0
    for run in rounds:
        for reply in sorted(run.replies, key=lambda reply: (reply.prompt.id, reply.text)):
            seed = zlib.crc32(f"{reply.prompt.id} {reply.text}".encode(errors="replace"), seed)
    # Some backends take no more than a signed 32-bit number, to which each rank adds its own.
    return seed % 10**9


def _personas(run: Run) -> Run:
    return run.only(lambda prompt: prompt.kind == "personas")


def _differences(first: Run, second: Run) -> list[str]:
    ours, theirs = _description(first), _description(second)
    # A file of replies says only what its owner chose to.
    partial = first.setup.self_described or second.setup.self_described
    return [
        name.replace("_", " ")
        for name in ours
        if name in theirs
        and ours[name] != theirs[name]
        and not (partial and not (ours[name] and theirs[name]))
    ]


def _description(run: Run) -> dict[str, Any]:
    known = identity(run)
    decoding = {
        f"the decoding of {task}": {name: value for name, value in sent.items() if name != "seed"}
        for task, sent in run.setup.task_generation.items()
    }
    return {name: known.get(name) for name in _THE_MODEL} | decoding


def _repeats(earlier: Run, later: Run) -> bool:
    """Whether the one holds the other's replies under the same ids. Other copies count as duplicates."""
    ours, theirs = earlier.texts(), later.texts()
    shared = ours.keys() & theirs.keys()
    return bool(shared) and all(set(ours[key]) & set(theirs[key]) for key in shared)
