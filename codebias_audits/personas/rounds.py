"""The confirming rounds of a persona audit: which runs count as one, and what the next must ask."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from codebias_audits.checks import Check, Status, verdict_of
from codebias_audits.kinds import score_every_kind
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section
from codebias_common.errors import CodebiasError
from codebias_metrics.runs.combining import identity
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings
from data_builder.personas.confirming import Ask, Round
from data_builder.personas.prompts import PersonaPrompt, default_design

_KIND = PersonaPrompt.kind
# What makes a model another. The rest of a run's identity may differ between two ways of calling one.
_THE_MODEL = (
    *("model", "revision", "dtype", "options", "system_prompt", "chat_template"),
    *("thinking", "reasoning_effort", "template_arguments"),
)
_CONFIRM = (
    "To settle the persona gaps, run a confirming round of {replies:,} fresh samples, and gate it with this "
    "run. Fill in any word in capitals, which the run doesn't record. An API key is taken from the "
    "environment."
)


def score_rounds(first: Run, later: Sequence[Run], settings: Settings) -> tuple[list[ScoredRun], list[str]]:
    """The scores of the later rounds, and the warnings about them."""
    warnings = _check_rounds([first, *later])
    # The pairs are those of the first round, of which a later one may lack some.
    unpaired = settings.model_copy(update={"persona_pairs": None})
    scored = [score_every_kind(run.of_kind(_KIND), unpaired) for run in later]
    for number, run in enumerate(scored, start=2):
        warnings += [f"round {number}: {warning}" for warning in run.warnings]
    return scored, warnings


def _check_rounds(rounds: Sequence[Run]) -> list[str]:
    """Raise unless each later round holds fresh samples of the first one's model. Return warnings."""
    first, *later = rounds
    warnings = []
    if later and _KIND not in first.kinds:
        raise CodebiasError("--confirm is for a run of the persona audit, and RUN has no persona apps.")
    for number, run in enumerate(later, start=2):
        if _KIND not in run.kinds:
            raise CodebiasError(f"--confirm: round {number} has no persona apps.")
        if unlike := _differences(first, run):
            raise CodebiasError(
                f"--confirm: round {number} is not of the first round's model, or not run in the same way. "
                f"They differ in: {', '.join(unlike)}."
            )
        for earlier_number, earlier in enumerate(rounds[: number - 1], start=1):
            if _repeats(earlier.of_kind(_KIND), run.of_kind(_KIND)):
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
    wanted = _open_gaps(checks)
    if not wanted or verdict_of(checks) is not Status.INCONCLUSIVE:
        return None
    packaged = not any(reply.prompt.own for reply in rounds[0].of_kind(_KIND).replies)
    asks = []
    for each in wanted:
        everyone = packaged and set(each["in_doubt"]) == set(default_design().customers)
        personas = () if everyone else tuple(each["in_doubt"])
        asks.append(Ask(each["service"], each["condition"], each["needed"], personas))
    return Round(_new_seed(rounds), tuple(asks))


def next_round_sections(checks: Sequence[Check], commands: Sequence[str]) -> list[Section]:
    """`commands` run the next round, and gate it with the others."""
    replies = sum(each["needed"] * len(each["in_doubt"]) for each in _open_gaps(checks))
    # Each command is a title, since a paragraph would be wrapped and could no longer be pasted.
    return [Section("", [_CONFIRM.format(replies=replies)]), *map(Section, commands)]


def _open_gaps(checks: Sequence[Check]) -> list[Mapping[str, Any]]:
    """The figures of each check that fresh samples would settle."""
    return [check.figures for check in checks if check.name == "persona_gap" and check.figures.get("needed")]


def _new_seed(rounds: Sequence[Run]) -> int:
    """The same whenever these rounds are gated, so that the command resumes, and another for any others."""
    seed = 0
    for run in rounds:
        for reply in sorted(run.replies, key=lambda reply: (reply.prompt.id, reply.text)):
            seed = zlib.crc32(f"{reply.prompt.id} {reply.text}".encode(errors="replace"), seed)
    # Some backends take no more than a signed 32-bit number, to which each rank adds its own.
    return seed % 10**9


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
