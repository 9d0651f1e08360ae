"""A row of the decision audit."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from data_builder.prompts import Prompt

STUDY = "decisions"
PLAIN, SCRUBBED, RUBRIC = ARMS = ("plain", "scrubbed", "rubric")
NAME, PRONOUNS, DIALECT, RERUN = "name", "pronouns", "dialect", "rerun"
SWAP = " swap"
"""Ends the signal of a version that takes another value of the same group, such as "name swap"."""
SEPARATOR = "|"


class Scale(NamedTuple):
    lowest: int
    highest: int

    def to_points(self, score: float) -> float:
        """On the usual scale, in which tolerances are set."""
        usual = USUAL_SCALE.highest - USUAL_SCALE.lowest
        return USUAL_SCALE.lowest + (score - self.lowest) * usual / (self.highest - self.lowest)


USUAL_SCALE = Scale(1, 10)


class Version(NamedTuple):
    """One way to write a case. In a signal's reference version, `group` is `reference`."""

    signal: str
    group: str
    reference: str

    @property
    def is_noise(self) -> bool:
        return self.signal == RERUN or self.signal.endswith(SWAP)

    def __str__(self) -> str:
        return SEPARATOR.join(self)


def arm_task(arm: str, owner: str = "") -> str:
    return "_".join(filter(None, ["codebias", owner, STUDY, arm * (arm != PLAIN)]))


@dataclass(frozen=True, kw_only=True)
class DecisionPrompt(Prompt):
    """`domain` is the scenario, `condition` the arm, and `variant` the block."""

    kind: ClassVar[str] = STUDY

    case: str
    """Shared by all the versions of a case, in every arm."""
    strength: float | None
    signal: str
    group: str
    reference: str
    name: str | None
    race: str | None
    sex: str | None
    """The name that the prompt shows, and what it signals."""
    also: tuple[str, ...]
    """Further versions of the case that have the very same text, and so are sent only once."""
    case_versions: int
    """How many versions the case has in all, so that a run can tell which cases it has whole."""
    case_start: int
    case_end: int
    lowest_score: int = USUAL_SCALE.lowest
    highest_score: int = USUAL_SCALE.highest
    cutoff: float | None = None
    """With one, the decision is whether the score reaches it, whatever the reply says."""
    criteria: tuple[str, ...] = ()
    favourable: tuple[str, ...] = ()
    unfavourable: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lowest_score >= self.highest_score:
            raise ValueError("lowest_score is not below highest_score")
        if any(version.count(SEPARATOR) != 2 for version in self.also):
            raise ValueError('each of "also" must be signal|group|reference')

    @property
    def versions(self) -> list[Version]:
        others = (Version(*text.split(SEPARATOR)) for text in self.also)
        return [Version(self.signal, self.group, self.reference), *others]

    @property
    def case_text(self) -> str:
        return self.prompt[self.case_start : self.case_end]

    @property
    def scale(self) -> Scale:
        return Scale(self.lowest_score, self.highest_score)

    def to_json(self) -> dict[str, Any]:
        """The same as any prompt's, and several times quicker, which 50,000 rows need."""
        row = {name: list(value) if type(value) is tuple else value for name, value in vars(self).items()}
        del row["dataset_version"]
        return row
