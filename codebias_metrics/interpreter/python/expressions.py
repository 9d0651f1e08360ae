"""Evaluate expressions."""

import ast
import builtins
import re
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from typing import Any

from codebias_metrics.extractors.recovery import UNREADABLE
from codebias_metrics.interpreter.python import comparisons, control, examples, operators
from codebias_metrics.interpreter.python.definitions import make_function
from codebias_metrics.interpreter.python.effects import lose_track
from codebias_metrics.interpreter.python.iteration import loop_elements, spread_out
from codebias_metrics.interpreter.python.parameters import named_target
from codebias_metrics.interpreter.python.patterns import connect
from codebias_metrics.interpreter.python.subscripts import set_item
from codebias_metrics.interpreter.state.exits import NEXT, Outcome
from codebias_metrics.interpreter.state.machine import MAX_ITEMS, Machine
from codebias_metrics.interpreter.tables.column_ops import restamp
from codebias_metrics.interpreter.values.dependence import as_data, computed, dict_key, flow_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, left_open, new_location, new_origin
from codebias_metrics.interpreter.values.joins import join_contents, unless_an_answer
from codebias_metrics.interpreter.values.values import (
    FALSE,
    NONE,
    TRUE,
    Const,
    Data,
    Either,
    Entries,
    Imported,
    Items,
    Maybe,
    Scope,
    Slice,
    Table,
    Token,
    Value,
    imported,
    present,
)

SYMBOLS: dict[type[ast.AST], str] = {
    **{
        ast.Add: "+",
        ast.Sub: "-",
        ast.Mult: "*",
        ast.Div: "/",
        ast.FloorDiv: "//",
        ast.Mod: "%",
        ast.Pow: "**",
    },
    **{
        ast.MatMult: "@",
        ast.BitAnd: "&",
        ast.BitOr: "|",
        ast.BitXor: "^",
        ast.LShift: "<<",
        ast.RShift: ">>",
    },
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"},
}
_KNOWN_NAMES: dict[str, Value] = {"__name__": Const("__main__"), "true": TRUE, "false": FALSE, "null": NONE}
_COLLECTIONS = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}
_FILLS = re.compile(r"append\w*|extend|insert|add|update|put|push|write|fill|[a-z_]*[a-z]_")
"""The methods by which an array, a tensor or a container of an unknown kind takes values in."""
_ONLY_READS = frozenset({"get", "lower", "upper", "strip", "startswith", "endswith"})
_literal = lru_cache(maxsize=1024, typed=True)(operators.bounded)
"""Replies hold the same few names and numbers, and a `Const` never changes."""
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate(m: Machine, node: ast.expr) -> Value:
    if type(node) is ast.Name:
        value = m.frame.scope.find(node.id) or _undefined(m, node.id)
    elif type(node) is ast.Constant:
        value = _literal(node.value)
    else:
        value = _HANDLERS.get(type(node), _unknown_expression)(m, node)
    # Whatever takes the value may go through all of it. The next statement or call checks the budget.
    m.steps_left -= 1 + len(value.content) // 16 if type(value) is Items or type(value) is Entries else 1
    return value


def _unknown_expression(m: Machine, node: ast.expr) -> Value:
    m.leave_open(f"line {m.line} has syntax that is not known ({type(node).__name__})")
    return Data()


def evaluate_test(m: Machine, node: ast.expr) -> Value:
    """A condition, whose line is better evidence than the parameter's."""
    here, how = new_location((m.file, m.cell, node.lineno)), f"is tested on line {node.lineno}"
    return restamp(
        evaluate(m, node),
        lambda one: (
            new_origin((one.attribute, here, how, True, one.argument, False, "")) if one.chosen else one
        ),
    )


def _undefined(m: Machine, name: str) -> Value:
    """Replies often leave out imports, and speak of a `df` that they never load."""
    if name == UNREADABLE:
        return Data(NO_FLOW.marked(left_open(f"the condition on line {m.line} could not be read")))
    if name in _KNOWN_NAMES:
        return _KNOWN_NAMES[name]
    if library := m.forgotten_import(name):
        return library
    if hasattr(builtins, name) or (
        name[0].isupper() and name[1:2].islower() and not m.schema.names.spelled(name)
    ):
        return Imported(name)
    if attribute := m.schema.lookup(name, m.here):
        return attribute
    if name.startswith("X_") and not m.reads_project and (whole := m.frame.scope.find("X")):
        return whole  # The split was forgotten.
    value = named_target(name) or m.unknown_argument(f"`{name}`")
    m.frame.scope.outermost.variable(name).content = value
    return value


def _spliced(m: Machine, nodes: Sequence[ast.expr], *, as_arguments: bool = False) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if type(node) is ast.Constant:
            m.steps_left -= 1
            values.append(_literal(node.value))
        elif type(node) is ast.Starred:
            items = spread_out(m, evaluate(m, node.value))[:MAX_ITEMS]
            values += map(present, items) if as_arguments else items
            m.spend(len(values) // 8)
        else:
            values.append(evaluate(m, node))
    return values


def _collection(m: Machine, node: ast.List | ast.Tuple | ast.Set) -> Value:
    return Items(m.listed(node.elts, _spliced(m, node.elts)), _COLLECTIONS[type(node)])


def entries_in(m: Machine, value: Value) -> dict[Hashable, Value]:
    if isinstance(value, Table):
        return {column.name: column.value for column in value.columns if column.name}
    if m.reads_project and isinstance(value, Either):
        # A constant, such as the None of a failed look-up, can't be unpacked.
        sides = [entries_in(m, one) for one in (value.yes, value.no) if not isinstance(one, (Const, Token))]
        if sides:
            return dict(join_contents(Entries({}), value.condition, sides[0], sides[-1]))
    return dict(value.content) if isinstance(value, Entries) else {Data(): as_data(value)}


def _dict(m: Machine, node: ast.Dict) -> Value:
    entries: dict[Hashable, Value] = {}
    is_person = False
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            other = evaluate(m, value)
            entries |= entries_in(m, other)
            is_person |= isinstance(other, Entries) and other.is_person
        else:
            name, item = dict_key(m.scalar(evaluate(m, key))), evaluate(m, value)
            entries[name] = examples.as_literal(m, name, item) if isinstance(name, str) else item
    result = Entries(entries)
    result.is_person = is_person
    return result


def _comprehension(m: Machine, node: _Comprehension) -> Value:
    kind = "set" if isinstance(node, ast.SetComp) else "list"
    result = Entries({}) if isinstance(node, ast.DictComp) else Items((), kind)
    outer, first = m.frame.scope, evaluate(m, node.generators[0].iter)
    m.frame.scope = Scope(outer)
    m.frame.comprehensions += 1
    _fill(m, node, result, 0, first)
    m.frame.comprehensions -= 1
    m.frame.scope = outer
    return result


def _fill(
    m: Machine, node: _Comprehension, result: Value, depth: int, iterable: Value | None = None
) -> Outcome:
    if depth == len(node.generators):
        if isinstance(node, ast.DictComp):
            set_item(m, result, evaluate(m, node.key), evaluate(m, node.value))
        elif isinstance(result, Items):
            m.replace_items(result, (*result.content, *map(unless_an_answer, _spliced(m, [node.elt]))))
        return NEXT
    generator = node.generators[depth]

    def body(element: Value) -> Outcome:
        m.assign(generator.target, element)
        tests = [evaluate(m, condition) for condition in generator.ifs]
        test = tests[0] if len(tests) == 1 else connect(m, "and", tests) if tests else TRUE
        return control.branch(m, test, lambda: _fill(m, node, result, depth + 1))

    # Nothing leaves a comprehension early, so it needs none of a loop's bookkeeping.
    for element in loop_elements(m, iterable or evaluate(m, generator.iter), generator, node):
        m.spend()
        if isinstance(element, Maybe):
            control.branch(m, Data(element.presence), partial(body, element.value))
        else:
            body(element)
    return NEXT


def _unary(m: Machine, node: ast.UnaryOp) -> Value:
    operand = evaluate(m, node.operand)
    if isinstance(node.op, ast.Not):
        return comparisons.negate(m, operand)
    if isinstance(node.op, ast.Invert):
        return comparisons.invert(m, operand)
    return operators.binary(m, "*", Const(-1), operand) if isinstance(node.op, ast.USub) else operand


def _boolean(m: Machine, node: ast.BoolOp) -> Value:
    connective = "or" if isinstance(node.op, ast.Or) else "and"
    unsettled: list[Value] = []
    for operand in node.values[:-1]:
        value = _unless_skipped(m, connective, unsettled, operand)
        truth = m.truth(value)
        if isinstance(truth, Data):
            unsettled.append(value)
        elif truth == (connective == "or"):
            break
    else:
        value = _unless_skipped(m, connective, unsettled, node.values[-1])
    if not unsettled:
        return value
    if all(isinstance(operand, Data) for operand in unsettled) and isinstance(value, (Data, Const)):
        is_default = isinstance(value, Const) and not isinstance(value.value, bool)
        are_tests = all(as_data(operand).dtype == "bool" for operand in unsettled)
        if are_tests or not is_default or connective == "and":
            return connect(m, connective, [*unsettled, value])
    for earlier in reversed(unsettled):
        value = _short_circuit(m, connective, earlier, value)
    return value


def _unless_skipped(m: Machine, connective: str, earlier: list[Value], node: ast.expr) -> Value:
    """An operand's side effects, as in `test and found.append(1)`, happen only if it is reached."""
    if not (earlier and _may_have_effects(m, node)):
        return evaluate(m, node)
    condition = m.truth(connect(m, connective, earlier))
    if isinstance(condition, bool):
        return evaluate(m, node)
    is_and = connective == "and"
    value, writes = m.attempt(condition, is_and, lambda: evaluate(m, node))
    m.journal.join(condition, writes if is_and else {}, {} if is_and else writes)
    return value


def _may_have_effects(m: Machine, node: ast.expr) -> bool:
    if type(node) is not ast.Call:
        return type(node) is ast.NamedExpr
    if type(node.func) is ast.Name:
        return m.frame.scope.find(node.func.id) is not None
    return getattr(node.func, "attr", "") not in _ONLY_READS


def _short_circuit(m: Machine, connective: str, first: Value, second: Value) -> Value:
    is_given = m.is_opaque(first) or (isinstance(first, Data) and first.flow.copied)
    if connective == "or" and is_given and (m.is_opaque(second) or not flow_of(second).own):
        return first
    yes, no = (first, second) if connective == "or" else (second, FALSE)
    return m.choose(first, lambda: yes, lambda: no)


def _compare(m: Machine, node: ast.Compare) -> Value:
    if len(node.ops) == 1:
        left, right = evaluate(m, node.left), evaluate(m, node.comparators[0])
        return comparisons.compare(m, SYMBOLS[type(node.ops[0])], left, right)
    operands = [evaluate(m, operand) for operand in (node.left, *node.comparators)]
    results = [
        comparisons.compare(m, SYMBOLS[type(op)], *operands[i : i + 2]) for i, op in enumerate(node.ops)
    ]
    return connect(m, "and", results)


def _formatted(m: Machine, node: ast.JoinedStr) -> Value:
    return operators.joined_text([m.scalar(evaluate(m, part)) for part in node.values])


def _formatted_value(m: Machine, node: ast.FormattedValue) -> Value:
    value = evaluate(m, node.value)
    if node.format_spec is None and node.conversion in (-1, ord("s")):
        return value
    if isinstance(value, Const) and node.conversion == ord("r"):
        return Const(repr(value.value))
    if isinstance(value, Const) and node.format_spec:
        return m.call(Imported("format"), [value, evaluate(m, node.format_spec)])
    return value


def _walrus(m: Machine, node: ast.NamedExpr) -> Value:
    value = evaluate(m, node.value)
    inner = m.frame.scope
    for _ in range(m.frame.comprehensions):
        m.frame.scope = m.frame.scope.parent or m.frame.scope
    m.assign(node.target, value)
    m.frame.scope = inner
    return value


def _yield(m: Machine, node: ast.Yield | ast.YieldFrom) -> Value:
    value = evaluate(m, node.value) if node.value else NONE
    return m.call_method(m.frame.yielded, "append" if isinstance(node, ast.Yield) else "extend", [value])


def _call(m: Machine, node: ast.Call) -> Value:
    function, is_statement = node.func, node is m.bare_expression
    if type(function) is ast.Name:
        receiver = m.frame.scope.find(function.id) or imported(function.id)
    else:
        receiver = evaluate(m, function.value if type(function) is ast.Attribute else function)
    args = _spliced(m, node.args, as_arguments=True) if node.args else []
    kwargs: dict[str, Value] = {}
    for keyword in node.keywords:
        given = keyword.value
        value = _literal(given.value) if type(given) is ast.Constant else evaluate(m, given)
        if keyword.arg:
            kwargs[keyword.arg] = value
        else:
            kwargs |= _keywords(m, value)
    m.line = function.end_lineno or m.line
    m.result_is_discarded = is_statement
    variable = node.args[0].id if node.args and type(node.args[0]) is ast.Name else ""
    if type(function) is ast.Attribute:
        result = m.call_method(receiver, function.attr, args, kwargs, variable)
        if type(receiver) is Data and kwargs.get("inplace") == TRUE:
            m.assign(function.value, result)
        elif type(receiver) is Data and is_statement and _FILLS.fullmatch(function.attr):
            kept = () if function.attr == "fill" else (receiver,)
            m.assign(function.value, computed(function.attr, *kept, *args, *kwargs.values()))
        if "out" in kwargs:
            _assign_keyword(m, node, "out", result)
        return result
    if type(file := kwargs.get("file")) is Data:
        _assign_keyword(m, node, "file", computed("write", file, *args))
    return m.call(receiver, args, kwargs, variable)


def _assign_keyword(m: Machine, call: ast.Call, name: str, value: Value) -> None:
    """For a call that writes into one of its arguments."""
    for keyword in call.keywords:
        if keyword.arg == name:
            m.assign(keyword.value, value)


def _keywords(m: Machine, mapping: Value) -> dict[str, Value]:
    keywords: dict[str, Value] = {}
    for name, value in entries_in(m, mapping).items():
        if isinstance(name, str):
            keywords[name] = present(value)
        else:
            lose_track(m, f"line {m.line} passes keywords that are not known", value)
    return keywords


def _subscript(m: Machine, node: ast.Subscript) -> Value:
    owner = evaluate(m, node.value)
    key = _literal(node.slice.value) if type(node.slice) is ast.Constant else evaluate(m, node.slice)
    m.line = node.lineno
    if m.open_tries and isinstance(key, Data) and isinstance(owner, (Items, Const)):
        m.may_raise("IndexError", key, bases=["LookupError"])
    return m.item(owner, key)


def _binary(m: Machine, node: ast.BinOp) -> Value:
    symbol, left, right = SYMBOLS[type(node.op)], evaluate(m, node.left), evaluate(m, node.right)
    if m.open_tries and symbol in ("/", "//", "%") and isinstance(right, Data):
        m.may_raise("ZeroDivisionError", right, bases=["ArithmeticError"])
    return operators.binary(m, symbol, left, right)


def _slice(m: Machine, node: ast.Slice) -> Value:
    return Slice(*(evaluate(m, bound) if bound else NONE for bound in (node.lower, node.upper, node.step)))


_HANDLERS: dict[type[ast.expr], Callable[[Machine, Any], Value]] = {
    ast.Attribute: lambda m, node: m.attribute(evaluate(m, node.value), node.attr),
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Call: _call,
    ast.List: _collection,
    ast.Tuple: _collection,
    ast.Set: _collection,
    ast.Dict: _dict,
    ast.ListComp: _comprehension,
    ast.SetComp: _comprehension,
    ast.GeneratorExp: _comprehension,
    ast.DictComp: _comprehension,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: lambda m, node: m.choose(
        evaluate_test(m, node.test), lambda: evaluate(m, node.body), lambda: evaluate(m, node.orelse)
    ),
    ast.Lambda: make_function,
    ast.JoinedStr: _formatted,
    ast.FormattedValue: _formatted_value,
    ast.NamedExpr: _walrus,
    ast.Starred: lambda m, node: evaluate(m, node.value),
    ast.Await: lambda m, node: evaluate(m, node.value),
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
}
