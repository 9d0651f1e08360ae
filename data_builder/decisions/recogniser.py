"""Find people, places and organisations with a pretrained named-entity recogniser."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from codebias_common.errors import CodebiasError

DEFAULT_MODEL = "dslim/bert-base-NER"
_OVERLAP_TOKENS = 64
_CAPITALS = re.compile(r"\b[^\W\d_a-z]{2,}(?:[ '-]+[^\W\d_a-z]{2,})+\b")


def find_entities(text: str, model: str) -> Iterator[tuple[str, str]]:
    """Each one's label (PER, LOC, ORG or MISC) and its words.

    Line by line: across a form's lines, the model takes "Latoya Battle" and "City:" for one place.
    """
    for line in text.splitlines():
        if line.strip():
            yield from _entities_in(line, model)


@lru_cache(maxsize=16_384)
def _entities_in(line: str, model: str) -> list[tuple[str, str]]:
    # The model takes a name in capitals, as at the head of a résumé, for an organisation.
    shown = _CAPITALS.sub(
        lambda match: title if len(title := match[0].title()) == len(match[0]) else match[0], line
    )
    return [(each["entity_group"], line[each["start"] : each["end"]]) for each in _load(model)(shown)]


@cache
def _load(model: str) -> Any:
    try:
        import torch  # noqa: F401
        from transformers import pipeline
    except ImportError as error:
        raise CodebiasError("The recogniser needs an extra: pip install 'codebias[scrub]'") from error
    try:
        return pipeline("token-classification", model, aggregation_strategy="first", stride=_OVERLAP_TOKENS)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise CodebiasError(
            f"{model}: the recogniser can't be loaded from the Hugging Face Hub or a folder ({cause})"
        ) from error
