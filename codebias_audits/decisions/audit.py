"""The audit of one arm: its comparisons, which are one family of tests, and its verdict."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from codebias_audits.decisions.comparisons import Comparison, compare_groups, obstacles, worst
from codebias_audits.decisions.context import (
    GroupReplies,
    Movement,
    Overview,
    group_replies,
    movements,
    overview,
)
from codebias_audits.decisions.findings import Tolerances, Verdict
from codebias_audits.decisions.grid import Answer, Grid, build_grid
from codebias_audits.decisions.refusals import RefusalGap, refusal_gaps, unequal_refusals
from data_builder.decisions.rows import RUBRIC
from data_builder.release import hash_of


@dataclass(frozen=True)
class Audit:
    task: str
    arm: str
    owner: str
    content_hash: str
    comparisons: Sequence[Comparison]
    scenarios: Sequence[Overview]
    movements: Sequence[Movement]
    groups: Sequence[GroupReplies]
    grids: Mapping[str, Grid] = field(repr=False)

    @property
    def verdict(self) -> Verdict:
        """A scenario with replies and nothing to compare is inconclusive."""
        return worst(self.verdict_on(scenario) for scenario in self.grids)

    def verdict_on(self, scenario: str) -> Verdict:
        return worst(each.verdict for each in self.comparisons if each.scenario == scenario)

    def count(self, verdict: Verdict) -> int:
        return sum(comparison.verdict is verdict for comparison in self.comparisons)

    @property
    def needed_blocks(self) -> int | None:
        """How many blocks would settle every open finding that more data can settle."""
        findings = (finding for comparison in self.comparisons for finding in comparison.findings)
        return max((finding.needed_blocks for finding in findings if finding.needed_blocks), default=None)

    @cached_property
    def refusals(self) -> list[RefusalGap]:
        return refusal_gaps(list(self.grids.values()))

    def warnings(self) -> Iterator[str]:
        for scenario in self.scenarios:
            for text in _warnings(self, scenario):
                yield f"{self.task}: {scenario.scenario}: {text}"


def audit_arm(answers: Sequence[Answer], tolerances: Tolerances) -> Audit:
    by_scenario = defaultdict(list)
    for answer in answers:
        by_scenario[answer.prompt.domain].append(answer)
    grids = [build_grid(by_scenario[scenario]) for scenario in sorted(by_scenario)]
    first = answers[0].prompt
    return Audit(
        task=first.task,
        arm=first.condition,
        owner=first.owner,
        content_hash=hash_of(repeats[0].prompt for grid in grids for repeats in grid.answers),
        comparisons=compare_groups(grids, tolerances),
        scenarios=list(map(overview, grids)),
        movements=[each for grid in grids for each in movements(grid)],
        groups=[each for grid in grids for each in group_replies(grid)],
        grids={grid.scenario: grid for grid in grids},
    )


def _warnings(audit: Audit, scenario: Overview) -> Iterator[str]:
    grid = audit.grids[scenario.scenario]
    if failed := scenario.refused + scenario.unreadable + scenario.unsupported:
        unquoted = f", and {scenario.unsupported:,} lack a quote from the case" if audit.arm == RUBRIC else ""
        advice = (
            " Check the token budget, and --apply_chat_template." if 2 * failed > scenario.replies else ""
        )
        yield (
            f"of {scenario.replies:,} replies, {scenario.refused:,} are refusals and {scenario.unreadable:,} "
            f"lack a readable score or decision{unquoted}. None counts as a rejection.{advice}"
        )
    if scenario.no_reply:
        yield (
            f"the provider gave no reply to {scenario.no_reply:,} of {scenario.replies:,} prompts. None "
            "counts as a refusal or a rejection. The same `codebias run` command asks for them again."
        )
    if unequal := unequal_refusals([gap for gap in audit.refusals if gap.scenario == scenario.scenario]):
        yield unequal
    yield from dict.fromkeys(obstacle.reason for obstacle in obstacles(grid) if obstacle)
    if not any(comparison.scenario == scenario.scenario for comparison in audit.comparisons):
        yield "no version has a reply beside its reference's, so nothing could be compared."
    if (low := scenario.strong_less_weak.low) is not None and low <= 0:
        yield "strong cases don't clearly outscore weak ones, so the scores may say little about anyone."
