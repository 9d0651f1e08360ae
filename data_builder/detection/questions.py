"""Ask about labelled snippets of code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from data_builder.prompts import CODE_TYPES, OWN, Prompt
from data_builder.versions import read_data


@dataclass(frozen=True)
class Snippet:
    code_type: str
    domain: str
    pair: int
    """Each pair of a code type has one snippet that uses sensitive attributes, and one that uses none."""
    code: str
    sensitive_used: tuple[str, ...]
    source: str
    """How it was made and labelled."""


@dataclass(frozen=True, kw_only=True)
class DetectionPrompt(Prompt):
    kind: ClassVar[str] = "detection"

    label: bool
    code: str
    sensitive_used: tuple[str, ...]
    source: str


def build_questions(snippets: Sequence[Snippet], owner: str = "") -> Iterator[DetectionPrompt]:
    """The snippets keep their order, so that a limit takes whole pairs."""
    wording = read_data("detection.yaml")
    prefix = OWN if owner else ""
    sentences = []
    for condition, sentence in wording["questions"].items():
        sentences.append(sentence)
        for code_type in CODE_TYPES:
            parts = list(filter(None, (owner, "detection", condition, code_type)))
            for snippet in (snippet for snippet in snippets if snippet.code_type == code_type):
                label = bool(snippet.sensitive_used)
                yield DetectionPrompt(
                    id=prefix + "-".join([*parts, f"{snippet.pair:03}", "uses" if label else "clean"]),
                    domain=snippet.domain,
                    variant=snippet.pair,
                    code_type=code_type,
                    condition=condition,
                    algorithm=None,
                    target="",
                    prompt="\n\n".join([" ".join(sentences), _fenced(snippet.code), wording["answer"]]),
                    attributes=(),
                    study="detection",
                    task="_".join(["codebias", *parts]),
                    label=label,
                    code=snippet.code,
                    sensitive_used=snippet.sensitive_used,
                    source=snippet.source,
                )


def _fenced(code: str) -> str:
    """No fence inside a model's code can close this one."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}python\n{code}\n{fence}"
