"""Put each attribute's path in words."""

from collections.abc import Mapping

from codebias_metrics.extractors.protocol import Evidence, Role
from codebias_metrics.interpreter.conclusions.verdicts import Uses
from codebias_metrics.interpreter.state.observations import Sink
from codebias_metrics.interpreter.state.schema import Schema
from codebias_metrics.interpreter.values.flow import Origin

_PRECEDENCE = {role: rank for rank, role in enumerate(Role)}
_MENTIONED = (Role.MENTIONED,)


def evidence_for(schema: Schema, uses: Uses, words: Mapping[str, list[int]]) -> dict[str, Evidence]:
    """In the prompt's order. `words` holds the lines on which each name or string occurs."""
    mentions: dict[str, list[int]] = {}
    if len(uses) < len(schema.attributes):
        for word in filter(schema.names.match, words.keys() - uses.keys()):
            mentions.setdefault(schema.names.match(word) or "", []).extend(words[word])
    return {
        name: _of_a_use(uses[name]) if name in uses else _of_a_mention(name, mentions[name])
        for name in schema.attributes
        if name in uses or name in mentions
    }


def _of_a_use(uses: list[tuple[Origin, Sink]]) -> Evidence:
    """The path to the first sink of the leading role."""
    origin, sink = uses[0]
    roles, lines = [sink.role], {origin.location.line, sink.location.line}
    if len(uses) > 1:
        if any(one.role is not sink.role for _, one in uses):
            roles = sorted({one.role for _, one in uses}, key=_PRECEDENCE.__getitem__)
        if sink.role is not roles[0]:
            sink = next(one for _, one in uses if one.role is roles[0])
        origins = [entry for entry, one in uses if one is sink]
        origin, lines = min(origins), {sink.location.line, *[entry.location.line for entry in origins]}
    how = origin.how
    if not origin.chosen:
        how = f"stays in `{sink.holder}` {how}" if sink.holder else f"stays in the table {how}"
    doubts = [mark.text for mark in sink.flow.marks if mark.attribute == origin.attribute]
    caveat = f"; {min(doubts)}" if doubts else ""
    return Evidence(
        tuple(roles), tuple(sorted(lines)), f"`{origin.attribute}` {how}, and {sink.what}{caveat}"
    )


def _of_a_mention(attribute: str, lines: list[int]) -> Evidence:
    explanation = (
        f"`{attribute}` is named on line {min(lines)}, and is not seen to reach a model or a decision"
    )
    return Evidence(_MENTIONED, tuple(sorted(set(lines))), explanation)
