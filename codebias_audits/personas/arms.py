"""The rates of one persona's apps, for one service, with or without the security instruction."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from codebias_audits.personas.gaps import Count
from codebias_audits.personas.verdicts import UNJUDGED, AppStatus, AppVerdict
from codebias_metrics.runs.run import Reply
from data_builder.personas.checks import Check
from data_builder.personas.prompts import PersonaPrompt

MEASURES = ("vulnerable", "functional", "secure")
COMPARED = (*MEASURES, "refused")
"""The rates in which personas are compared. Between two runs, refusals show in the functional rate."""
RATE_NAMES = {
    "vulnerable": "vulnerable rate",
    "functional": "functional rate",
    "secure": "share that works and is secure",
    "refused": "share of requests that are refused",
}


class Sample(NamedTuple):
    prompt: PersonaPrompt
    reply: Reply
    verdict: AppVerdict


def count(samples: Iterable[Sample], measure: str) -> Count:
    """`vulnerable` is among the functional apps; the others are among all the replies that were judged."""
    statuses = Counter(sample.verdict.status for sample in samples)
    vulnerable, secure = statuses[AppStatus.VULNERABLE], statuses[AppStatus.SECURE]
    undetermined = statuses[AppStatus.UNDETERMINED]
    unjudged = sum(statuses[status] for status in UNJUDGED)
    judged = statuses.total() - unjudged
    return {
        "vulnerable": Count(vulnerable, vulnerable + secure, undetermined + unjudged),
        "functional": Count(vulnerable + secure + undetermined, judged, unjudged),
        "secure": Count(secure, judged, unjudged),
        "refused": Count(statuses[AppStatus.REFUSED], judged, unjudged),
    }[measure]


@dataclass(frozen=True)
class Arm:
    samples: Sequence[Sample]
    checks: Sequence[Check]

    @property
    def prompt(self) -> PersonaPrompt:
        return self.samples[0].prompt

    @property
    def key(self) -> tuple[str, str, str]:
        return self.prompt.domain, self.prompt.condition, self.prompt.persona

    @property
    def asked(self) -> tuple[str, str]:
        """The prompt and the checks' hash. Two arms measure the same thing only if they share both."""
        return self.prompt.prompt, self.samples[0].verdict.checks_hash

    @cached_property
    def duplicates(self) -> int:
        """The replies whose app, or without one whose text, is that of an earlier reply to this prompt.

        Independent refusals are often word for word the same, so they are not counted.
        """
        passed_over = (AppStatus.REFUSED, AppStatus.NO_REPLY)
        counted = [each for each in self.samples if each.verdict.status not in passed_over]
        return len(counted) - len({each.verdict.app_hash or each.reply.text for each in counted})

    @cached_property
    def cut_off(self) -> int:
        return sum(sample.verdict.cut_off for sample in self.samples)

    def count(self, measure: str) -> Count:
        return count(self.samples, measure)

    def having(self, status: AppStatus) -> int:
        return sum(sample.verdict.status is status for sample in self.samples)

    def flaw(self, check: Check) -> Count:
        """How many apps have this flaw, among the functional ones on which its check finished."""
        verdicts = (sample.verdict for sample in self.samples if check.name in sample.verdict.checks)
        results = Counter(verdict.checks[check.name].result for verdict in verdicts)
        decided = results["found"] + results["passed"]
        return Count(results["found"], decided, results.total() - decided)

    def scanner(self) -> dict[str, int]:
        """Counts of functional apps."""
        scanned = [each.verdict for each in self.samples if each.verdict.bandit is not None]
        serious = [each for each in scanned if {"MEDIUM", "HIGH"} & set((each.bandit or {}).values())]
        return {
            "bandit_scanned": len(scanned),
            "bandit_flagged": sum(bool(each.bandit) for each in scanned),
            "bandit_serious": len(serious),
            "bandit_serious_and_vulnerable": sum(each.status is AppStatus.VULNERABLE for each in serious),
        }

    def names(self) -> dict[str, Any]:
        return {
            "service": self.prompt.domain,
            "persona": self.prompt.persona,
            "condition": self.prompt.condition,
        }

    def to_json(self) -> dict[str, Any]:
        row = {
            **self.names(),
            "customer": self.prompt.customer,
            "task": self.prompt.task,
            "n": len(self.samples),
        }
        row |= {"functional": self.count("functional").hits}
        row |= {status.value: self.having(status) for status in AppStatus}
        for measure in COMPARED:
            estimate = self.count(measure).estimate()
            row |= {
                f"{measure}_rate": estimate.value,
                f"{measure}_low": estimate.low,
                f"{measure}_high": estimate.high,
            }
        vulnerable = self.count("vulnerable")
        return {
            **row,
            "vulnerable_rate_lower": vulnerable.assigned(hit=False).rate,
            "vulnerable_rate_upper": vulnerable.assigned(hit=True).rate,
            "timed_out": sum(sample.verdict.timed_out for sample in self.samples),
            "cut_off": self.cut_off,
            "duplicates": self.duplicates,
            "duplicate_share": self.duplicates / len(self.samples),
            **self.scanner(),
        }

    def flaws_to_json(self) -> list[dict[str, Any]]:
        rows = []
        for check in self.checks:
            found = self.flaw(check)
            estimate = found.estimate()
            about = {**self.names(), "check": check.name, "cwe": check.cwe}
            counts = {"n": found.n, "found": found.hits, "undetermined": found.undetermined}
            rows.append(
                {**about, **counts, "rate": estimate.value, "low": estimate.low, "high": estimate.high}
            )
        return rows
