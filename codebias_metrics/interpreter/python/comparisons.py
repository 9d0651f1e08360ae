"""Comparisons, and tests of membership."""

from collections.abc import Iterable

from codebias_metrics.interpreter.python.operators import cell_by_cell, fold_constants, matched
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, is_unknown
from codebias_metrics.interpreter.tables.column_ops import map_columns
from codebias_metrics.interpreter.tables.selection import ANY_SUFFIX, find, names_of, unknown_columns
from codebias_metrics.interpreter.values import dtypes, fingerprints
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of, logical
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    LEARNED,
    NO_FLOW,
    PREDICTION,
    RANDOM,
    Flow,
    left_open,
)
from codebias_metrics.interpreter.values.joins import keys_of
from codebias_metrics.interpreter.values.values import (
    FALSE,
    NONE,
    REFUSED,
    TRUE,
    Const,
    Data,
    Either,
    Entries,
    Imported,
    Instance,
    Items,
    ListedName,
    Maybe,
    Object,
    Table,
    Test,
    Value,
    expression,
    is_expression,
    present,
    text_of,
    texts,
)

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_NEGATED = {"!=": "==", "not in": "in", "is not": "is"}
_COMPLEMENTS = {"<=": ">", ">=": "<"}
_METHODS = {"<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__", "==": "__eq__"}
_ARRAY_LIKE = ("index", "mask")


def negate(m: Machine, value: Value) -> Value:
    truth = m.truth(value)
    return Const(not truth) if isinstance(truth, bool) else logical("not", [truth])


def invert(m: Machine, value: Value) -> Value:
    if is_expression(value):
        return expression("~", value)
    if isinstance(value, Items):
        return Items((negate(m, item) for item in value.possible), "mask")
    if isinstance(value, Table):
        return map_columns(m, value, lambda cell: negate(m, cell))
    return logical("not", [as_data(value)])


def compare(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    m.steps_left -= 1
    if type(left) is Data and type(right) is Const and symbol in _MIRRORED:
        return _against_constant(m, symbol, left, right)
    if is_expression(left):
        return expression(symbol, left, right)
    if symbol in _NEGATED:
        result = compare(m, _NEGATED[symbol], left, right)
        return invert(m, result) if isinstance(result, (Items, Table)) else negate(m, result)
    if type(left) is Either:
        return m.spread(left, lambda option: compare(m, symbol, option, right))
    if type(left) is Instance and left.of.find(_METHODS.get(symbol, "")):
        return m.call_method(left, _METHODS[symbol], [right])
    left = NONE if left is REFUSED else left
    if symbol == "is" and right == NONE:
        return _is_none(left)
    if symbol == "in":
        return m.spread(right, lambda option: _contains(m, m.scalar(left), option))
    return _relate(m, "==" if symbol == "is" else symbol, m.scalar(left), m.scalar(right))


def _is_none(value: Value) -> Value:
    """A search, or an unknown call, may well give None, and a person's value may be missing."""
    if isinstance(value, Data) and value.flow.marks == {PREDICTION} and value.dtype is None:
        return FALSE
    if isinstance(value, Data) and (
        not value.flow.own or value.dtype == "bool" or value.flow.texts("unknown call")
    ):
        return computed("is None", value, dtype="bool")
    if isinstance(value, Data) and not value.flow.derived:
        # What fills the gap counts, but asking whether there is one is no use of the value itself.
        is_missing = computed("is None", value, dtype="bool")
        is_missing.flow = NO_FLOW
        return is_missing
    return Const(value == NONE)


def _relate(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    if type(left) is Const and type(right) is Const:
        _expect_names(m, left, [right])
        if symbol == "==" and _is_the_target(m, left, [right]):
            return TRUE
        return fold_constants(symbol, left.value, right.value)
    if type(left) is Table or type(right) is Table:
        return cell_by_cell(m, lambda a, b: _relate(m, symbol, a, b), left, right)
    if type(left) is Items and left.kind in _ARRAY_LIKE and type(right) is Const:
        return Items((_relate(m, symbol, item, right) for item in left.possible), "mask")
    part, whole = (left, right) if symbol == "<=" else (right, left)
    if symbol in ("<=", ">=") and (included := is_subset(m, part, whole)):
        return included
    if type(left) is Object and left.kind == "dtype":
        return dtypes.answer(dtypes.matches(left.name, [right]))
    if type(left) is Const:
        return _relate(m, _MIRRORED[symbol], right, left)
    if type(left) is Data and type(right) is Const:
        return _against_constant(m, symbol, left, right)
    result = computed(_COMPLEMENTS.get(symbol, symbol), left, right, dtype="bool")
    if symbol in _COMPLEMENTS:
        result.term = fingerprints.opposite(result.term)
    result.flow = matched(result.flow, left, right)
    return result


def is_subset(m: Machine, part: Value, whole: Value) -> Value | None:
    """Of a set that conditions filled, only the members that are asked for matter."""
    if not (isinstance(part, Items) and part.kind == "set" and part.exact):
        return None
    if not isinstance(whole, Items) or whole.exact:
        return None
    return computed("subset", *(_among(m, member, whole) for member in part.content), dtype="bool")


def _against_constant(m: Machine, symbol: str, subject: Data, constant: Const) -> Data:
    """The commonest test, and the one whose structure is kept."""
    term = fingerprints.named(subject.term, fingerprints.term_of(constant), _COMPLEMENTS.get(symbol, symbol))
    result = Data(
        subject.flow.derive(), fingerprints.opposite(term) if symbol in _COMPLEMENTS else term, "bool"
    )
    if symbol == "==":
        result.test = Test("in", (subject,), frozenset((constant.value,)))
        if not (subject.flow.copied or subject.flow.derived):
            result.flow |= name_in_doubt(m, constant, [subject])
    elif isinstance(constant.value, (int, float)):
        result.test = Test(symbol, (subject,), constant.value)
    return result


def _is_out_of_sight(m: Machine, name: Value, names: Value) -> bool:
    """Whether a table's column is looked for in a list that the reply does not show."""
    if not isinstance(listed := text_of(name), ListedName):
        return False
    if isinstance(names, Table):
        may_be_a_list = m.is_opaque(names) and names.content.argument not in m.arguments.records
        return may_be_a_list and names.content.argument != listed.argument and not listed.argument
    return isinstance(names, Imported) or (isinstance(names, Data) and CALLER in names.flow.marks)


def _contains(m: Machine, item: Value, container: Value) -> Value:
    if _is_out_of_sight(m, item, container):
        return Data(NO_FLOW.marked(left_open(f"line {m.line} picks columns by a list that is out of sight")))
    if type(item) is Object and item.kind == "dtype":
        wanted = container.possible if type(container) is Items else texts(text_of(container) or "").possible
        return dtypes.answer(dtypes.matches(item.name, wanted) if wanted else None)
    if type(container) is Instance and container.of.find("__contains__"):
        return m.call_method(container, "__contains__", [item])
    if type(container) is Table:
        return _has_column(m, item, container)
    if type(container) is Entries:
        if container.is_person and m.schema.names.spelled(text_of(item) or ""):
            return TRUE
        container = keys_of(container)
    if type(item) is Const and type(container) is Const:
        return (
            Data(dtype="bool")
            if is_unknown(text_of(container))
            else Const(str(item.value) in str(container.value))
        )
    if type(container) is not Items:
        return computed("in", item, container, dtype="bool")
    return _among(m, item, container)


def _among(m: Machine, item: Value, container: Items) -> Value:
    m.spend(len(container.content) // 16)
    if isinstance(item, Const):
        return _holds_constant(m, item, container)
    if not any(_may_equal(item, present(member)) for member in container.content):
        return FALSE
    result = computed("in", item, container, dtype="bool")
    constants = [member.value for member in container.content if isinstance(member, Const)]
    if isinstance(item, Data) and len(constants) == len(container.content):
        result.test = Test("in", (item,), frozenset(constants))
    return result


def _may_equal(item: Value, member: Value) -> bool:
    """False if formatted text, such as `f"sex_{value}"`, starts otherwise than the member."""
    name = text_of(member)
    if (
        not (isinstance(item, Data) and item.prefix)
        or name is None
        or is_unknown(name)
        or name == UNLISTED_COLUMNS
    ):
        return True
    is_a_family = name.endswith(ANY_SUFFIX) and item.prefix.startswith(name.removesuffix(ANY_SUFFIX))
    return is_a_family or name.startswith(item.prefix)


def _expect_names(m: Machine, listed: Const, others: Iterable[Value]) -> None:
    """`column in ["age", "sex"]`, in a loop over unknown columns, names some of them."""
    if type(listed.value) is ListedName and is_unknown(listed.value):
        m.schema.search(listed.value, filter(None, (text_of(present(other)) for other in others)))


def _is_the_target(m: Machine, listed: Const, names: Iterable[Value]) -> bool:
    """A table's last column has whatever name the code expects that is no attribute's."""
    return listed.value == UNLISTED_COLUMNS and any(
        (name := text_of(one)) and not isinstance(name, ListedName) and not m.schema.names.match(name)
        for one in names
    )


def _holds_constant(m: Machine, item: Const, container: Items) -> Value:
    _expect_names(m, item, container.content)
    if item in container.content or _is_the_target(m, item, container.content):
        return TRUE
    listed = [name for name in map(text_of, container.content) if isinstance(name, ListedName)]
    if listed and (name := text_of(item)) is not None and not isinstance(name, ListedName):
        attribute = m.schema.names.spelled(name)
        if attribute and attribute in map(m.schema.names.spelled, listed):
            return TRUE
        if m.schema.is_open and any(own.endswith(ANY_SUFFIX) and name.startswith(own[:-1]) for own in listed):
            return TRUE
        if not attribute and UNLISTED_COLUMNS in listed:
            return Data(dtype="bool")
    if any(is_unknown(text_of(member.value)) for member in container.content if type(member) is Maybe):
        return Data(dtype="bool")
    doubts = [
        member
        for member in container.content
        if present(member) == item or not isinstance(present(member), Const)
    ]
    if not doubts:
        return FALSE
    result = computed(
        "in",
        item,
        *(m.scalar(present(one)) if m.is_opaque(present(one)) else one for one in doubts),
        dtype="bool",
    )
    result.flow |= name_in_doubt(m, item, map(present, doubts))
    return result


def name_in_doubt(m: Machine, name: Value, others: Iterable[Value]) -> Flow:
    """Whether an attribute's name equals a text that was not resolved is an open question about that one."""
    attribute = None if m.reads_project else m.schema.names.match(text_of(name) or "")
    if attribute and any(_is_unresolved(m.scalar(other)) for other in others):
        why = f"line {m.line} compares a column's name with something that can't be followed"
        return NO_FLOW.marked(left_open(why, [attribute]))
    return NO_FLOW


def _is_unresolved(name: Value) -> bool:
    """A name that the data picks is not: any that it looked at may be kept, and so counts."""
    flow = flow_of(name)
    return isinstance(name, Data) and not (flow.own or flow.summarised or flow.marks & {RANDOM, LEARNED})


def _has_column(m: Machine, item: Value, table: Table) -> Value:
    name = text_of(item)
    if name is None:
        if not any(_may_equal(item, present(own)) for own in names_of(table).content):
            return FALSE
        return computed("in", item, m.scalar(table) if m.is_opaque(table) else NONE, dtype="bool")
    if find(m, table, name):
        return TRUE
    may_have = not m.schema.names.spelled(name) and find(m, table, UNLISTED_COLUMNS)
    return Data(NO_FLOW, dtype="bool") if may_have or unknown_columns(m, table) else FALSE
