"""Tell whether two values are the same for everyone, however each was computed.

A term is the value's formula, worked out modulo a prime with a random number for each unknown. So
`5 + income - debt` and `income - debt + 5` get one term, and different formulas all but never do.
A condition counts as 1 or 0, and any other operation as a new unknown, named by its inputs.
"""

import sys
from collections.abc import Hashable

from codebias_metrics.interpreter.values.values import Const, Data, Either, Imported, Items, Value, new_term

PRIME = sys.hash_info.modulus


def named(*parts: Hashable) -> int:
    """The unknown that these parts name."""
    return hash(parts) % PRIME


def term_of(value: Value) -> int:
    if type(value) is Data:
        return value.term
    if type(value) is Const:
        constant = value.value
        if isinstance(constant, (int, float)):
            # Python's hash of a number is that number modulo the prime, fractions included.
            return hash(constant) if constant >= 0 else PRIME - hash(-constant)
        return hash(repr(constant)) % PRIME
    if type(value) is Either:
        return choice(value.condition, term_of(value.yes), term_of(value.no))
    if type(value) is Items and all(isinstance(item, (Const, Data)) for item in value.content):
        return named(*map(term_of, value.content), "items")
    return named(value.path) if type(value) is Imported else new_term()


def arithmetic(symbol: str, left: int, right: int) -> int:
    if symbol == "+":
        return (left + right) % PRIME
    if symbol == "-":
        return (left - right) % PRIME
    if symbol == "*":
        return left * right % PRIME
    return left if symbol == "/" and right == 1 else named(left, right, symbol)


def truth(condition: Data) -> int:
    return condition.term if condition.dtype == "bool" else named(condition.term, "truth")


def opposite(term: int) -> int:
    return (1 - term) % PRIME


def choice(condition: Data, yes: int, no: int) -> int:
    return (no + truth(condition) * (yes - no)) % PRIME
