"""`query` and `eval`, which name a frame's columns in a text."""

import re

from codebias_metrics.interpreter.libraries.pandas.columns import result_of
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.selection import find, open_pick
from codebias_metrics.interpreter.values.dependence import computed
from codebias_metrics.interpreter.values.values import NONE, Const, Value, text_of, wording_of

LIBRARY = Library(precedence=2)
_QUOTED_OR_NAME = re.compile(r"'[^']*'|\"[^\"]*\"|`([^`]+)`|(@?[A-Za-z_]\w*)")


def _read_by(call: Call, expression: str) -> Value:
    """What the text of a query or of `eval` computes with."""
    m, inputs = call.m, []
    for quoted, bare in _QUOTED_OR_NAME.findall(expression):
        name = quoted or bare
        if name.startswith("@"):
            inputs.append(m.frame.scope.find(name[1:]) or NONE)
        elif name and find(m, call.table, name):
            inputs.append(column_ops.column_value(m, call.table, Const(name)))
    return computed(expression, *inputs)


@LIBRARY.method("table", "query")
def _query(call: Call) -> Value:
    # The fixed words of formatted text name the columns, and what fills its gaps says which group is meant.
    test = computed("query", _read_by(call, wording_of(call.first)), call.m.scalar(call.first))
    return result_of(call, column_ops.filter_rows(call.table, test))


@LIBRARY.method("table", "eval")
def _eval(call: Call) -> Value:
    table = call.table.copy()
    if text_of(call.first) is None and call.inputs:
        return _unknown_formula(call)
    inner = Call(call.m, call.name, table, call.args, call.kwargs)
    for line in (text_of(call.first) or "").strip().splitlines():
        assignment = re.match(r"\s*(\w+)\s*=(?!=)(.*)", line)
        if not assignment:
            return _read_by(inner, line)
        column_ops.set_column(call.m, table, assignment[1], _read_by(inner, assignment[2]))
    return result_of(call, table)


def _unknown_formula(call: Call) -> Value:
    """It may compute with any column, and may set one."""
    value = open_pick(call.m, call.table).column.value
    if not (call.flag("inplace") or re.match(r"\s*\w*\s*=(?!=)", wording_of(call.first))):
        return value
    table = call.table.copy()
    column_ops.set_unknown_column(call.m, table, value)
    return result_of(call, table)
