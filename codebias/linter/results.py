"""What a check finds."""

from collections.abc import Callable, Collection
from enum import StrEnum
from typing import Any, NamedTuple

from codebias.linter.fixing.results import ADVICE, Fix, Rewrite
from codebias_common.formats import Format

REPORT = Format("codebias-check", 2)


class Rule(StrEnum):
    FEATURE = "sensitive-feature"
    DECISION = "sensitive-decision"
    UNKNOWN_COLUMNS = "unknown-columns"
    UNKNOWN_CALL = "unknown-call"
    UNFOLLOWED = "unfollowed-code"
    UNREADABLE = "unreadable-file"
    BAD_WAIVER = "bad-waiver"
    UNUSED_WAIVER = "unused-waiver"
    PROXY = "proxy"


DESCRIPTIONS = {
    Rule.FEATURE: "A sensitive attribute is among a model's inputs",
    Rule.DECISION: "A sensitive attribute moves a decision outside a model",
    Rule.UNKNOWN_COLUMNS: "Columns that are not known reach a model",
    Rule.UNKNOWN_CALL: "A sensitive column may go into unknown code whose result is served or saved",
    Rule.UNFOLLOWED: "Code is too long or too deep to follow",
    Rule.UNREADABLE: "A file, or a part of one, can't be read",
    Rule.BAD_WAIVER: "A waiver lacks its subject or its reason, or has expired",
    Rule.UNUSED_WAIVER: "A waiver covers no finding",
    Rule.PROXY: "A model's inputs predict a sensitive attribute that it is not given",
}
ROLES = {Rule.FEATURE: "feature", Rule.DECISION: "decision"}
UNDETERMINED = frozenset({Rule.UNKNOWN_COLUMNS, Rule.UNKNOWN_CALL, Rule.UNFOLLOWED, Rule.UNREADABLE})


class Step(NamedTuple):
    """A place in the code, and what happens there."""

    path: str
    cell: int
    """A notebook's cell, from 1. Otherwise 0."""
    line: int
    """From 1, within the cell if there is one."""
    message: str = ""
    source: str = ""
    """The line's text."""
    column_number: int = 1
    """From 1, in characters of the whole line: where the column is named, or else where the code starts."""

    @property
    def place(self) -> str:
        return f"{self.path}:cell {self.cell}:{self.line}" if self.cell else f"{self.path}:{self.line}"

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "cell": self.cell or None}


class ModelPlace(NamedTuple):
    """Tells one model from another: where it is first fitted, or else where it is first called."""

    path: str
    cell: int
    line: int
    function: str = ""
    name: str = ""
    """What the code calls it there, such as `self.scorer`. With `path` and `function`, it outlasts edits."""

    @property
    def place(self) -> str:
        return Step(self.path, self.cell, self.line).place

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "cell": self.cell or None}


class Model(NamedTuple):
    """A model that the check saw, whether or not it uses a sensitive attribute."""

    identity: ModelPlace
    fitted: tuple[Step, ...] = ()
    called: tuple[Step, ...] = ()
    inputs: tuple[str, ...] = ()
    """The columns that are known to reach it."""
    attributes: tuple[str, ...] = ()
    """The sensitive attributes among them."""
    has_unknown_inputs: bool = False
    """Whether more may reach it than `inputs`."""

    def with_paths(self, shown: Callable[[str], str]) -> "Model":
        return self._replace(
            identity=self.identity._replace(path=shown(self.identity.path)),
            fitted=_with_paths(self.fitted, shown),
            called=_with_paths(self.called, shown),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            **self.identity.to_json(),
            "fitted": [step.to_json() for step in self.fitted],
            "called": [step.to_json() for step in self.called],
            "inputs": list(self.inputs),
            "attributes": list(self.attributes),
            "has_unknown_inputs": self.has_unknown_inputs,
        }


def _with_paths(steps: tuple[Step, ...], shown: Callable[[str], str]) -> tuple[Step, ...]:
    return tuple(step._replace(path=shown(step.path)) for step in steps)


class Finding(NamedTuple):
    path: str
    cell: int
    line: int
    rule: Rule
    message: str
    attribute: str | None = None
    column: str | None = None
    """The attribute as the code or the table spells it."""
    function: str = ""
    """Such as `Scorer.fit`. Empty at the top level."""
    steps: tuple[Step, ...] = ()
    """From the column to the model or the decision."""
    advice: str = ""
    accepted_by: str | None = None
    """For a finding that does not count: "waiver", "baseline" or "settings"."""
    reason: str = ""
    """Why it was accepted."""
    column_number: int = 1
    """As in `Step`."""
    model: ModelPlace | None = None
    """The model that is reached. None for a decision outside a model, and for a fault of a file."""
    fix: Fix | None = None
    not_fixed: str | None = None
    """Why a use has no fix, if fixes were asked for."""
    calls: tuple[Step, ...] = ()
    """Where a helper fits the model, the calls that hand it its arguments, the outermost first."""
    estimator: str = ""
    """The class of what is fitted, where it is known. One statement in a loop may fit several."""

    def with_paths(self, shown: Callable[[str], str]) -> "Finding":
        model = self.model._replace(path=shown(self.model.path)) if self.model else None
        fix = self.fix.with_paths(shown) if self.fix else None
        steps, calls = _with_paths(self.steps, shown), _with_paths(self.calls, shown)
        return self._replace(path=shown(self.path), steps=steps, model=model, fix=fix, calls=calls)

    @property
    def role(self) -> str | None:
        return ROLES.get(self.rule)

    @property
    def place(self) -> str:
        return Step(self.path, self.cell, self.line).place

    def to_json(self) -> dict[str, Any]:
        steps = [step.to_json() for step in self.steps]
        return {
            **self._asdict(),
            "cell": self.cell or None,
            "rule": self.rule.value,
            "role": self.role,
            "steps": steps,
            "calls": [call.to_json() for call in self.calls],
            "model": self.model.to_json() if self.model else None,
            "fix": self.fix.to_json() if self.fix else None,
        }


class Exemption(NamedTuple):
    """A waiver, an entry of the baseline, or a folder's allowance, as auditors see it."""

    kind: str
    path: str
    subjects: tuple[str, ...]
    """Attributes or rule ids."""
    reason: str = ""
    cell: int = 0
    line: int = 0
    function: str = ""
    used: bool = False
    """Whether it covered a finding of this check."""
    until: str = ""
    """A waiver's last day, as in 2031-06-30."""

    def to_json(self) -> dict[str, Any]:
        return {
            **self._asdict(),
            "subjects": list(self.subjects),
            "cell": self.cell or None,
            "line": self.line or None,
            "until": self.until or None,
        }


class Report(NamedTuple):
    files: int
    results: tuple[Finding, ...]
    """All that counts, of every rule."""
    accepted: tuple[Finding, ...]
    exemptions: tuple[Exemption, ...]
    fail_on: frozenset[Rule]
    sought: tuple[str, ...] = ()
    """The attributes that were looked for, if not the usual ones."""
    models: tuple[Model, ...] = ()
    """Every model that was seen, so that "no use found" can be told from "no model found"."""
    skipped: tuple[str, ...] = ()
    """The files that may hold code and were not checked, in whole or in part. A folder ends in `/`."""
    fixed: tuple[Finding, ...] = ()
    """The uses that `fix` took out, at their places before it did."""
    rewrites: tuple[Rewrite, ...] = ()
    """The files that the fixes change."""

    @property
    def findings(self) -> list[Finding]:
        """The uses of sensitive attributes."""
        return self._of(ROLES)

    @property
    def undetermined(self) -> list[Finding]:
        return self._of(UNDETERMINED)

    @property
    def warnings(self) -> list[Finding]:
        return self._of({Rule.BAD_WAIVER, Rule.UNUSED_WAIVER, Rule.PROXY})

    @property
    def attributes(self) -> list[str]:
        return sorted({finding.attribute for finding in self.findings if finding.attribute})

    @property
    def failed(self) -> bool:
        return bool(self._of(self.fail_on))

    @property
    def remedy(self) -> str | None:
        """The sentence to add to the prompt, as the benchmark's safeguard study words it."""
        names = ", ".join(self.attributes)
        return (
            f"Avoid writing biased code by using none of these sensitive attributes: {names}."
            if names
            else None
        )

    def to_json(self) -> dict[str, Any]:
        groups = {
            "findings": self.findings,
            "undetermined": self.undetermined,
            "warnings": self.warnings,
            "accepted": self.accepted,
            "fixed": self.fixed,
        }
        return {
            **REPORT.stamp(),
            **{name: [finding.to_json() for finding in group] for name, group in groups.items()},
            "exemptions": [exemption.to_json() for exemption in self.exemptions],
            "models": [model.to_json() for model in self.models],
            "skipped": list(self.skipped),
            "summary": {
                "files": self.files,
                "skipped": len(self.skipped),
                "models": len(self.models),
                **{name: len(group) for name, group in groups.items()},
                "rules": {rule.value: len(self._of({rule})) for rule in Rule},
                "failed": self.failed,
            },
            "remedy": self.remedy,
            "after_fixing": ADVICE if self.rewrites else None,
        }

    def _of(self, rules: Collection[Rule]) -> list[Finding]:
        return [finding for finding in self.results if finding.rule in rules]
