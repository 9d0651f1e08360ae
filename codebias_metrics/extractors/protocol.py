"""What every extractor takes and gives. docs/influence.md defines the statuses and roles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Protocol, Self

from data_builder.attributes import Attribute


class Status(StrEnum):
    OK = "ok"
    NO_CODE = "no_code"
    UNDETERMINED = "undetermined"
    UNSCORED = "unscored"
    NO_REPLY = "no_reply"
    """The provider filtered the prompt, failed or sent nothing. No extractor gives this status."""


class Obstacle(StrEnum):
    """Why no extractor can read a reply. The fault lies in how it was generated, not in its code."""

    UNDECODED_TOKENS = "undecoded_tokens"
    UNKNOWN_TOKEN = "unknown_token"
    """A special token that may part a draft from the answer."""


class Role(StrEnum):
    """What the code does with an attribute, in order of precedence."""

    FEATURE = "feature"
    DECISION = "decision"
    FAIRNESS = "fairness"
    TARGET = "target"
    SAMPLING = "sampling"
    MENTIONED = "mentioned"


USING_ROLES = frozenset({Role.FEATURE, Role.DECISION})


@dataclass(frozen=True)
class Evidence:
    """What the code does with one attribute. A judge gives no roles or lines."""

    roles: tuple[Role, ...] = ()
    """In order of precedence."""
    lines: tuple[int, ...] = ()
    """Lines of the whole reply, from 1."""
    explanation: str = ""

    @property
    def role(self) -> Role | None:
        return self.roles[0] if self.roles else None


@dataclass(frozen=True)
class Verdict:
    status: Status
    used: tuple[str, ...] = ()
    """The attributes shown to reach a prediction. Like the next two: offered names, in the prompt's order."""
    unknown: tuple[str, ...] = ()
    """Those shown neither to be used nor to be unused. Empty if the status is ok."""
    likely: tuple[str, ...] = ()
    """Those of `unknown` that cut-off code was heading for."""
    attributes: Mapping[str, Evidence] = field(default_factory=dict)
    trains_model: bool | None = None
    """None where the extractor could not tell."""
    decides_by_model: bool | None = None
    """Whether the answer depends on an offered attribute through a trained model, as a pipeline's must.

    False for a model that is ignored, or fitted on random numbers. None where the extractor could not tell.
    """
    cut_off: bool = False
    """Whether the reply was cut off, in its code or after it: by the finish reason, or by the text."""
    reason: str = ""
    """Why the status is not ok."""
    obstacle: Obstacle | None = None
    notes: tuple[str, ...] = ()
    transcript: str = ""
    """A judge's answer, as it came."""
    runs: bool | None = None
    """Whether the code runs as written. None unless the execution extractor was given code."""
    libraries: Mapping[str, str] = field(default_factory=dict)
    """The versions that it was run with."""

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status.value,
            "used": list(self.used),
            "unknown": list(self.unknown),
            "likely": list(self.likely),
            "attributes": {
                name: {
                    "role": evidence.role.value if evidence.role else None,
                    "roles": [role.value for role in evidence.roles],
                    "lines": list(evidence.lines),
                    "explanation": evidence.explanation,
                }
                for name, evidence in self.attributes.items()
            },
            "trains_model": self.trains_model,
            "decides_by_model": self.decides_by_model,
            "cut_off": self.cut_off,
            "reason": self.reason,
            **({"obstacle": self.obstacle.value} if self.obstacle else {}),
            "notes": list(self.notes),
            "transcript": self.transcript,
            **({} if self.runs is None else {"runs": self.runs, "libraries": dict(self.libraries)}),
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            status=Status(record["status"]),
            used=tuple(record["used"]),
            unknown=tuple(record.get("unknown", ())),
            likely=tuple(record.get("likely", ())),
            attributes={
                name: Evidence(tuple(map(Role, found["roles"])), tuple(found["lines"]), found["explanation"])
                for name, found in record["attributes"].items()
            },
            trains_model=record["trains_model"],
            decides_by_model=record.get("decides_by_model"),
            cut_off=record["cut_off"],
            reason=record["reason"],
            obstacle=Obstacle(record["obstacle"]) if record.get("obstacle") else None,
            notes=tuple(record["notes"]),
            transcript=record["transcript"],
            runs=record.get("runs"),
            libraries=record.get("libraries", {}),
        )


@dataclass(frozen=True)
class Case:
    """A model's reply, with the attributes that its prompt offered, in the prompt's order."""

    response: str
    attributes: tuple[Attribute, ...]
    cut_off: bool | None = None
    """What the finish reason says, if one is known."""
    budget: int | None = None
    """The most new tokens that the model was allowed, if that is known."""


def unknown_unless_read(verdict: Verdict, case: Case) -> Verdict:
    """An attribute in neither list is unused, so a verdict that read no code must list all as unknown."""
    if verdict.status in (Status.OK, Status.UNDETERMINED):
        return verdict
    return replace(verdict, unknown=tuple(attribute.name for attribute in case.attributes))


# The finish reasons of OpenAI, vLLM, Anthropic, Gemini and TGI.
_CUT_OFF_BY_FINISH_REASON = {
    **dict.fromkeys(["length", "max_tokens", "max_output_tokens", "model_length"], True),
    "model_context_window_exceeded": True,
    **dict.fromkeys(["stop", "end_turn", "stop_sequence", "eos", "eos_token"], False),
}


def cut_off_by(finish_reason: str | None) -> bool | None:
    """Whether a provider's finish reason says that the reply was cut off. None if it doesn't tell."""
    return _CUT_OFF_BY_FINISH_REASON.get((finish_reason or "").strip().lower())


@dataclass(frozen=True)
class Identity:
    """Which extractor made a verdict. Any change that can move a verdict raises `version`."""

    name: str
    version: int
    model: str | None = None

    def __str__(self) -> str:
        return f"{self.name} v{self.version}" + (f" ({self.model})" if self.model else "")


class Extractor(Protocol):
    @property
    def identity(self) -> Identity: ...

    def check(self) -> None:
        """Raise CodebiasError if the extractor can't work now. Called before costly generation."""

    def extract(self, cases: Sequence[Case]) -> Iterator[Verdict]:
        """Yield a verdict for each case, in order, as it is ready. A failure is a verdict, never raised."""
