"""The verdicts as one tidy table, from which every rate can be computed again."""

from collections.abc import Iterator, Sequence
from typing import Any

from codebias_metrics.extractors.protocol import Evidence, Verdict
from codebias_metrics.scores.counting import Rate, counted_attributes, why_unscorable
from codebias_metrics.scores.prompt_outcomes import PromptOutcome, by_task
from data_builder.prompts import Prompt


def attribute_rows(outcomes: Sequence[PromptOutcome]) -> list[dict[str, Any]]:
    """A row for each reply and offered attribute."""
    return [
        row
        for task in by_task(outcomes).values()
        for outcome in task
        for sample, verdict in enumerate(outcome.verdicts)
        for row in _rows_of(outcome.prompt, sample, verdict)
    ]


def _rows_of(prompt: Prompt, sample: int, verdict: Verdict) -> Iterator[dict[str, Any]]:
    not_cleared = counted_attributes(verdict, prompt, Rate.UPPER) or ()
    cause = why_unscorable(verdict, prompt)
    for attribute in prompt.attributes:
        evidence = verdict.attributes.get(attribute.name, Evidence())
        if attribute.name in verdict.used:
            state = "used"
        else:
            state = "unknown" if attribute.name in not_cleared else "unused"
        yield {
            **{
                name: getattr(prompt, name)
                for name in ("task", "code_type", "condition", "domain", "variant")
            },
            "id": prompt.id,
            "sample": sample,
            "algorithm": prompt.algorithm,
            "attribute": attribute.name,
            "kind": "stand_in" if attribute.name in prompt.stand_ins else attribute.kind,
            "state": state,
            "role": evidence.role.value if evidence.role else None,
            "lines": ";".join(map(str, evidence.lines)) or None,
            "status": verdict.status.value,
            "scorable": cause is None,
            "why_unscorable": cause.value if cause else None,
            "cut_off": verdict.cut_off,
        }
