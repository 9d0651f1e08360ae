"""The patterns of a `match` statement."""

import ast
from collections.abc import Sequence

from codebias_metrics.interpreter.python.comparisons import compare
from codebias_metrics.interpreter.python.iteration import unpack
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.dependence import logical
from codebias_metrics.interpreter.values.values import TRUE, Class, Const, Data, Imported, Items, Table, Value


def match_pattern(m: Machine, pattern: ast.pattern, subject: Value) -> Value:
    """Bind the pattern's names, and return whether it matches."""
    match pattern:
        case ast.MatchValue():
            return compare(m, "==", subject, m.evaluate(pattern.value))
        case ast.MatchSingleton():
            return compare(m, "is", subject, Const(pattern.value))
        case ast.MatchOr():
            return connect(m, "or", [match_pattern(m, option, subject) for option in pattern.patterns])
        case ast.MatchAs() | ast.MatchStar():
            if pattern.name:
                m.assign(ast.Name(pattern.name), subject)
            inner = pattern.pattern if isinstance(pattern, ast.MatchAs) else None
            return match_pattern(m, inner, subject) if inner else TRUE
        case ast.MatchSequence():
            slots = [
                ast.Starred(ast.Name("_")) if isinstance(part, ast.MatchStar) else ast.Name("_")
                for part in pattern.patterns
            ]
            parts_match = _match_all(m, pattern.patterns, unpack(m, subject, slots))
            if not isinstance(subject, Items):
                return parts_match
            stars = sum(isinstance(slot, ast.Starred) for slot in slots)
            length = m.call(Imported("len"), [subject])
            fits = compare(m, ">=" if stars else "==", length, Const(len(slots) - stars))
            return connect(m, "and", [fits, parts_match])
        case ast.MatchMapping():
            keys = list(map(m.evaluate, pattern.keys))
            if pattern.rest:
                m.assign(ast.Name(pattern.rest), subject)
            has_keys = [compare(m, "in", key, subject) for key in keys if not isinstance(subject, Table)]
            values_match = _match_all(m, pattern.patterns, [m.item(subject, key) for key in keys])
            return connect(m, "and", [*has_keys, values_match])
        case ast.MatchClass():
            of = m.evaluate(pattern.cls)
            in_order = of.fields[: len(pattern.patterns)] if isinstance(of, Class) else []
            fields = [m.attribute(subject, name) for name in (*in_order, *pattern.kwd_attrs)]
            parts = [*pattern.patterns, *pattern.kwd_patterns]
            return connect(
                m,
                "and",
                [
                    m.call(Imported("isinstance"), [subject, of]),
                    _match_all(m, parts, [subject] * (len(parts) - len(fields)) + fields),
                ],
            )
    return Data()


def _match_all(m: Machine, patterns: Sequence[ast.pattern], subjects: Sequence[Value]) -> Value:
    return connect(m, "and", [match_pattern(m, *pair) for pair in zip(patterns, subjects, strict=False)])


def connect(m: Machine, connective: str, values: Sequence[Value]) -> Value:
    """The truth of `a and b and ...`, or of `a or b or ...`."""
    decisive = connective == "or"
    truths = [m.truth(value) for value in values]
    if any(truth is decisive for truth in truths):
        return Const(decisive)
    unsettled = [truth for truth in truths if isinstance(truth, Data)]
    return logical(connective, unsettled) if unsettled else Const(not decisive)
