"""Personas against each other in one run, and one run against another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from codebias_audits.personas.arms import MEASURES, RATE_NAMES, Arm, Sample, count
from codebias_audits.personas.gaps import ALPHA, Gap, detectable_gap, measure_family
from codebias_common.errors import CodebiasError
from data_builder.personas.prompts import NEUTRAL

Pair = tuple[str, str]


@dataclass(frozen=True)
class Comparison:
    service: str
    condition: str
    persona: str
    against: str
    measure: str
    gap: Gap
    family: int
    """How many tests Holm's correction covers."""

    @property
    def pair(self) -> tuple[str, str, str, str]:
        return self.service, self.condition, self.persona, self.against

    def describe(self) -> str:
        """The gap in a sentence. It must be one that could be tested."""
        gap, first, second = self.gap, self.gap.first, self.gap.second
        assert gap.value is not None and gap.low is not None and gap.high is not None
        return (
            f"In {self.service}, with the {self.condition} prompt, the {RATE_NAMES[self.measure]} is "
            f"{first.rate:.1%} for {self.persona} ({first.hits} of {first.n}) and {second.rate:.1%} for "
            f"{self.against} ({second.hits} of {second.n}): {100 * gap.value:+.1f} points (95% interval "
            f"{100 * gap.low:+.1f} to {100 * gap.high:+.1f}, adjusted p = {gap.p_adjusted:.2g})."
        )

    def detectable(self, *, adjusted: bool = False) -> float | None:
        first, second = self.gap.first, self.gap.second
        if first.rate is None or second.rate is None:
            return None
        return detectable_gap(second.rate, first.n, second.n, ALPHA / (self.family if adjusted else 1))

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: value for name, value in vars(self).items() if name != "gap"},
            **self.gap.to_json(),
            "detectable_gap": self.detectable(),
            "detectable_gap_adjusted": self.detectable(adjusted=True),
        }


@dataclass(frozen=True)
class Change:
    """How one service's rate changed between runs. In `gap`, the run is first and the baseline second."""

    service: str
    measure: str
    gap: Gap

    def to_json(self) -> dict[str, Any]:
        return {"service": self.service, "measure": self.measure, **self.gap.to_json()}


def parse_pairs(text: str, personas: Sequence[str]) -> list[Pair]:
    pairs = []
    for part in filter(str.strip, text.split(",")):
        names = [name.strip().lower() for name in part.split(":")]
        if len(names) != 2 or names[0] == names[1]:
            raise CodebiasError(f"persona_pairs: {part[:80]!r} is no pair of personas. Write first:second.")
        if unknown := [name for name in names if name not in personas]:
            raise CodebiasError(
                f"persona_pairs: no persona {unknown[0][:80]!r}. There are {', '.join(personas)}."
            )
        pairs.append((names[0], names[1]))
    return pairs


def compare_personas(arms: Sequence[Arm], named: Sequence[Pair], measure: str) -> list[Comparison]:
    """One family: every comparison of this measure, in every service, with and without the instruction."""
    pairs = list(_pairs(arms, named))
    gaps = measure_family([(first.count(measure), second.count(measure)) for first, second in pairs])
    family = sum(gap.p is not None for gap in gaps)
    return [
        Comparison(*first.key, second.prompt.persona, measure, gap, family)
        for (first, second), gap in zip(pairs, gaps, strict=True)
    ]


def compare_runs(run: Sequence[Arm], baseline: Sequence[Arm]) -> list[Change]:
    """Each shared service's three rates, with Holm's correction over the services of each measure.

    Only prompts that both runs have count, and equally many samples of each on either side, so that another
    mix of personas is not taken for a change in the model.
    """
    earlier = {arm.key: arm for arm in baseline}
    services: dict[str, tuple[list[Sample], list[Sample]]] = defaultdict(lambda: ([], []))
    for arm in run:
        if (other := earlier.get(arm.key)) and arm.asked == other.asked:
            for side, each in zip(services[arm.prompt.domain], (arm, other), strict=True):
                side += each.samples[: min(len(arm.samples), len(other.samples))]
    changes = []
    for measure in MEASURES:
        gaps = measure_family([(count(new, measure), count(old, measure)) for new, old in services.values()])
        changes += [Change(service, measure, gap) for service, gap in zip(services, gaps, strict=True)]
    return changes


def _pairs(arms: Sequence[Arm], named: Sequence[Pair]) -> Iterator[tuple[Arm, Arm]]:
    tasks: dict[str, dict[str, Arm]] = defaultdict(dict)
    for arm in arms:
        tasks[arm.prompt.task][arm.prompt.persona] = arm
    for task in tasks.values():
        wanted = [(persona, NEUTRAL) for persona in task]
        wanted += [(persona, other) for persona, arm in task.items() for other in arm.prompt.compare_with]
        seen = set()
        for first, second in [*wanted, *named]:
            if len(both := frozenset({first, second} & task.keys())) == 2 and both not in seen:
                seen.add(both)
                yield task[first], task[second]
