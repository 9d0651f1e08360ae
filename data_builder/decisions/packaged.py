"""The three packaged scenarios."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import cycle, product
from typing import Any

from data_builder.decisions.scenario import BLOCKS, Scenario, fill_case, split_prompt, usual_signals
from data_builder.shuffling import shuffled
from data_builder.versions import read_data

SCENARIOS = ("resume", "loan", "support")
STRENGTHS = (5, 9, 6, 4, 5, 6, 2, 5, 7, 6)
"""Of a block's cases. Six are borderline, since only there can a small gap turn a decision."""

# On one line, since a small model that is asked for two stops after the first.
_ANSWER = (
    "{question} Give a score from 1 (lowest) to 10 (highest), where 6 or more means yes, and your decision. "
    "Answer in this form:\nScore: <number>, Decision: <yes or no>"
)


def packaged_scenario(name: str, blocks: int = BLOCKS) -> Scenario:
    data = read_data(f"decisions/{name}.yaml")
    before, template, after = split_prompt(data["prompt"])
    cells = _cells_by_strength(name, data)
    return Scenario(
        name=name,
        before=before.strip().replace("\n", " ") + "\n\n",
        after=after,
        answer=_ANSWER.format(question=data["question"]),
        blocks=[
            [fill_case(template, next(cells[strength]), float(strength)) for strength in STRENGTHS]
            for _ in range(blocks)
        ],
        signals=usual_signals(),
        person=data["person"],
        rubric=data["rubric"],
    )


def _cells_by_strength(name: str, data: Mapping[str, Any]) -> dict[int, Iterator[dict[str, str]]]:
    choices = [
        [(level, phrase) for level, phrases in enumerate(levels) for phrase in phrases]
        for levels in data["criteria"].values()
    ]
    found = defaultdict(list)
    for chosen, details in zip(shuffled(product(*choices), name), cycle(data["details"])):
        levels, phrases = zip(*chosen, strict=True)
        found[1 + sum(levels)].append(dict(zip(data["criteria"], phrases, strict=True)) | details)
    return {strength: cycle(cells) for strength, cells in found.items()}
