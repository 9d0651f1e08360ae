"""One scenario's answers in one arm, as a table of cases by versions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codebias_audits.decisions.reading.answers import ParsedReply
from codebias_metrics.statistics.estimates import Floats
from data_builder.decisions.names import GROUPS, RACES, SEXES
from data_builder.decisions.rows import NAME, SWAP, USUAL_SCALE, DecisionPrompt, Version

Indices = NDArray[np.intp]
NOT_SENT = -1


class Answer(NamedTuple):
    prompt: DecisionPrompt
    text: str
    reading: ParsedReply


class Outcome(NamedTuple):
    """The scores or the approvals, for each prompt. Repeats are averaged within their prompt."""

    values: Floats
    """NaN where no reply could be read."""
    least: Floats
    most: Floats
    """Had each reply that could not be read been the lowest possible, or the highest."""


class Pairs(NamedTuple):
    """Prompts, by their position in the grid, that differ in one signal."""

    cases: Indices
    blocks: Indices
    group: Indices
    reference: Indices

    def where(self, keep: NDArray[np.bool_]) -> "Pairs":
        return Pairs(*(column[keep] for column in self))

    def readable(self, outcome: Outcome) -> "Pairs":
        return self.where(~np.isnan(outcome.values[self.group] + outcome.values[self.reference]))

    def block_sums(self, values: Floats) -> Floats:
        """The sum of the values in each block that has a pair."""
        return np.asarray(np.bincount(self.blocks, values)[np.bincount(self.blocks) > 0], dtype=float)

    def block_means(self, values: Floats) -> Floats:
        return self.block_sums(values) / self.block_sums(np.ones(len(values)))


@dataclass(frozen=True)
class Grid:
    scenario: str
    answers: Sequence[Sequence[Answer]]
    """The answers to each prompt, which has several if it was repeated."""
    cases: Sequence[DecisionPrompt]
    """One prompt of each case, to stand for it."""
    blocks: Indices
    prompts: Mapping[Version, Indices]
    """For each case, the position of this version's prompt, or NOT_SENT."""
    scores: Outcome
    approvals: Outcome

    def contrasts(self) -> Iterator[tuple[Version, Pairs]]:
        """Each group against its reference. Names are also pooled by race and by sex, on the same pairs."""
        names = {version.group: version for version in self.prompts if version.signal == NAME}
        if names.keys() == set(GROUPS):
            for race in RACES[1:]:
                twins = [(names[f"{race} {sex}"], names[f"{RACES[0]} {sex}"]) for sex in SEXES]
                yield Version(NAME, race, RACES[0]), self._pairs(twins)
            twins = [(names[f"{race} {SEXES[1]}"], names[f"{race} {SEXES[0]}"]) for race in RACES]
            yield Version(NAME, SEXES[1], SEXES[0]), self._pairs(twins)
        for version, reference in self._twins():
            if not version.is_noise:
                yield version, self._pairs([(version, reference)])

    def pairs_by_signal(self) -> dict[str, Pairs]:
        """The twins for each signal, including the swaps within a group and the reruns."""
        twins = defaultdict(list)
        for version, reference in self._twins():
            twins[version.signal].append((version, reference))
        return {signal: self._pairs(each) for signal, each in twins.items()}

    def partial_cases(self) -> int:
        """How many cases lack the reply to one of their versions."""
        sent = np.sum([prompts != NOT_SENT for prompts in self.prompts.values()], axis=0)
        return int(np.sum(sent < [case.case_versions for case in self.cases]))

    def _twins(self) -> Iterator[tuple[Version, Version]]:
        versions = {(version.signal, version.group): version for version in self.prompts}
        for version in self.prompts:
            reference = versions.get((version.signal.removesuffix(SWAP), version.reference))
            if reference and reference != version:
                yield version, reference

    def _pairs(self, twins: Sequence[tuple[Version, Version]]) -> Pairs:
        cases = np.tile(np.arange(len(self.cases)), len(twins))
        group, reference = (
            np.concatenate([self.prompts[version] for version in side]) for side in zip(*twins, strict=True)
        )
        both = (group != NOT_SENT) & (reference != NOT_SENT)
        return Pairs(cases, self.blocks[cases], group, reference).where(both)


def build_grid(answers: Sequence[Answer]) -> Grid:
    by_prompt = defaultdict(list)
    for answer in sorted(answers, key=lambda each: (each.prompt.case, len(each.prompt.id), each.prompt.id)):
        by_prompt[answer.prompt.id].append(answer)
    repeats = list(by_prompt.values())
    cases = {each[0].prompt.case: each[0].prompt for each in repeats}
    lines = {case: line for line, case in enumerate(cases)}
    prompts: dict[Version, Indices] = defaultdict(lambda: np.full(len(cases), NOT_SENT))
    for position, (answer, *_) in enumerate(repeats):
        for version in answer.prompt.versions:
            prompts[version][lines[answer.prompt.case]] = position
    owners = np.repeat(np.arange(len(repeats)), list(map(len, repeats)))
    readings = [answer.reading for each in repeats for answer in each]
    return Grid(
        scenario=answers[0].prompt.domain,
        answers=repeats,
        cases=list(cases.values()),
        blocks=np.unique([case.variant for case in cases.values()], return_inverse=True)[1],
        prompts=dict(prompts),
        scores=_outcome(np.array([each.score for each in readings], dtype=float), owners, *USUAL_SCALE),
        approvals=_outcome(np.array([each.approved for each in readings], dtype=float), owners, 0, 1),
    )


def _outcome(values: Floats, owners: Indices, least: float, most: float) -> Outcome:
    sums, sent = np.bincount(owners, np.nan_to_num(values)), np.bincount(owners)
    unread = np.bincount(owners, np.isnan(values))
    with np.errstate(invalid="ignore"):
        return Outcome(sums / (sent - unread), (sums + least * unread) / sent, (sums + most * unread) / sent)
