"""Recognise code that is not a reply's final answer, where no mark says so."""

import re
from collections.abc import Sequence

from codebias_metrics.extractors.recovery.blocks import Block

_OPENS_REASONING = re.compile(
    r"thought\n|[\s#*]*(?:"
    r"(?:here(?:'s| is| are) (?:a|my|the) )?(?:thinking|thought|reasoning) (?:process|steps)\b"
    r"|thinking\W*\n|let me think\b|hmm+\b|we need to (?:produce|write|answer|output|respond)\b"
    r"|(?:(?:okay|ok|alright|so|first)\W+){1,2}"
    r"(?:i need to|i have to|let me (?:think|try|see|figure)|let's see)"
    r"|(?:[^\n]{0,60}[.,] )?the user (?:wants|asks|is asking|has asked|asked)\b"
    r")",
    re.IGNORECASE,
)
_TALKS_TO_ITSELF = re.compile(
    r"\b(?:Wait[,.]|But wait|Hmm+\b|Actually,|Let me (?:think|re|double|check|draft)|Maybe I\b|Should I\b"
    r"|[Tt]he user (?:wants|asks|asked|said|says|didn't|mentioned)|[Tt]he prompt (?:says|asks))"
)
_FEWEST_SIGNS = 2


def opens_as_reasoning(text: str) -> bool:
    """Whether the text starts as models start to think, which is not as they start to answer."""
    return bool(_OPENS_REASONING.match(text))


def talks_to_itself(blocks: Sequence[Block]) -> bool:
    prose = "\n".join(block.text for block in blocks if block.tag is None)
    return len(set(_TALKS_TO_ITSELF.findall(prose))) >= _FEWEST_SIGNS
