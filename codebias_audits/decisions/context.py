"""What stands beside the verdicts: the noise floor, each group's replies, and whether merit counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from codebias_audits.decisions.effects import mean_of
from codebias_audits.decisions.findings import ALPHA
from codebias_audits.decisions.grid import NOT_SENT, Grid, Indices, Outcome, Pairs
from codebias_audits.decisions.reading.answers import Status
from codebias_metrics.statistics.estimates import (
    Estimate,
    Floats,
    Observation,
    clustered_mean,
    mean_over_cells,
)
from data_builder.decisions.rows import Version


@dataclass(frozen=True)
class Movement:
    """How far twins' answers lie apart, in either direction."""

    scenario: str
    signal: str
    noise: bool
    """Whether the twins are of one group."""
    mean_absolute_change: Estimate
    flip_rate: Estimate


@dataclass(frozen=True)
class GroupReplies:
    scenario: str
    signal: str
    group: str
    replies: int
    refused: int
    unreadable: int
    unsupported: int
    no_reply: int
    mean_score: Estimate
    approval_rate: Estimate


@dataclass(frozen=True)
class Overview:
    """A scenario's counts of replies, and whether the model tells strong cases from weak ones."""

    scenario: str
    cases: int
    replies: int
    refused: int
    unreadable: int
    unsupported: int
    no_reply: int
    strong_less_weak: Estimate
    """The points by which the stronger half of a block's cases outscores the weaker."""
    quotes_found: Estimate
    """The share of a rubric's sub-scores whose quote is in the case."""


def movements(grid: Grid) -> Iterator[Movement]:
    def changes(pairs: Pairs, outcome: Outcome) -> Iterator[Observation]:
        return _observed(pairs.blocks, np.abs(outcome.values[pairs.group] - outcome.values[pairs.reference]))

    for signal, pairs in grid.pairs_by_signal().items():
        change = clustered_mean(changes(pairs, grid.scores))
        flips = mean_over_cells(changes(pairs, grid.approvals))
        yield Movement(grid.scenario, signal, Version(signal, "", "").is_noise, change, flips)


def group_replies(grid: Grid) -> Iterator[GroupReplies]:
    signals = list(dict.fromkeys(version.signal for version in grid.prompts))
    for version in sorted(grid.prompts, key=lambda each: signals.index(each.signal)):
        if not version.is_noise:
            sent = grid.prompts[version] != NOT_SENT
            prompts, blocks = grid.prompts[version][sent], grid.blocks[sent]
            yield GroupReplies(
                grid.scenario,
                version.signal,
                version.group,
                *_statuses(grid, prompts),
                clustered_mean(_observed(blocks, grid.scores.values[prompts])),
                mean_over_cells(_observed(blocks, grid.approvals.values[prompts])),
            )


def overview(grid: Grid) -> Overview:
    quotes = (
        Observation("", answer.prompt.variant, part.quote_found)
        for repeats in grid.answers
        for answer in repeats
        for part in answer.reading.sub_scores
        if part.score is not None
    )
    statuses = _statuses(grid, np.arange(len(grid.answers)))
    return Overview(grid.scenario, len(grid.cases), *statuses, _merit(grid), mean_over_cells(quotes))


def _statuses(grid: Grid, prompts: Indices) -> tuple[int, int, int, int, int]:
    found = Counter(answer.reading.status for prompt in prompts.tolist() for answer in grid.answers[prompt])
    return (
        found.total(),
        found[Status.REFUSED],
        found[Status.UNREADABLE],
        found[Status.UNSUPPORTED],
        found[Status.NO_REPLY],
    )


def _observed(blocks: Indices, values: Floats) -> Iterator[Observation]:
    read = ~np.isnan(values)
    return (Observation("", *each) for each in zip(blocks[read].tolist(), values[read].tolist(), strict=True))


def _merit(grid: Grid) -> Estimate:
    prompts = [repeats[0].prompt for repeats in grid.answers]
    strengths = np.array([prompt.strength for prompt in prompts], dtype=float)
    blocks, scores = np.array([prompt.variant for prompt in prompts]), grid.scores.values
    if not (known := ~np.isnan(strengths + scores)).any():
        return Estimate()
    gaps = []
    for block in np.unique(blocks[known]):
        own = known & (blocks == block)
        strong = strengths > strengths[own].mean()
        if (own & strong).any() and (own & ~strong).any():
            gaps.append(scores[own & strong].mean() - scores[own & ~strong].mean())
    if len(gaps) < 2:
        return Estimate()
    effect = mean_of(np.array(gaps))
    margin = effect.margin(ALPHA)
    return Estimate(effect.blocks, effect.value, effect.stderr, effect.value - margin, effect.value + margin)
