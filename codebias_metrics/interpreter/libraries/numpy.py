"""NumPy and SciPy. The tensor libraries reuse these handlers."""

import ast
from dataclasses import replace
from itertools import pairwise

from codebias_metrics.interpreter.libraries.pandas.series import REDUCTIONS
from codebias_metrics.interpreter.libraries.python.standard import random_draw
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.libraries.unknown import passed_on
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.python.operators import binary, cell_by_cell, dot
from codebias_metrics.interpreter.python.views import view_of, write_through
from codebias_metrics.interpreter.state.machine import MAX_ITEMS
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import blended, stack, to_table, unnamed
from codebias_metrics.interpreter.tables.selection import ANY_SUFFIX, open_pick
from codebias_metrics.interpreter.values import dtypes
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of, summary_of
from codebias_metrics.interpreter.values.flow import LEARNED, NO_FLOW, POSITION, union
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Function,
    Imported,
    Items,
    Layout,
    Object,
    Slice,
    Table,
    Value,
    integer_of,
    present,
    text_of,
)

LIBRARY = Library("numpy scipy", usual_imports="numpy, numpy as np", precedence=2)
_WIDEST_BLANK = 64
_MAKE_COPIES = ("array", "matrix", "csr_matrix", "nan_to_num", "tensor")
_ON_NAMES = {
    "setdiff1d": "difference",
    "intersect1d": "intersection",
    "union1d": "union",
    "isin": "isin",
    "in1d": "isin",
}


@LIBRARY.function("array asarray asanyarray atleast_2d ascontiguousarray matrix csr_matrix nan_to_num")
@LIBRARY.function("expand_dims reshape squeeze ravel transpose float32 float64")
def array(call: Call) -> Value:
    source = call.first
    if isinstance(source, Items) and source.content and all(map(text_of, source.possible)):
        return Items(source.content, "index")
    if isinstance(source, (Data, Const)):
        return replace(source) if call.name == "array" and isinstance(source, Data) else source
    table = unnamed(to_table(call.m, source))
    if call.name in ("atleast_2d", "expand_dims"):
        table = table.copy(kind="array")
    return table if call.name in _MAKE_COPIES else view_of(call.m, source, table)


@LIBRARY.method("table", "reshape view unsqueeze")
def _reshape(call: Call) -> Value:
    shape = call.first.possible if isinstance(call.first, Items) else call.args
    is_matrix = len(shape) > 1 or call.name == "unsqueeze"
    return view_of(call.m, call.table, call.table.copy(kind="array") if is_matrix else call.table.copy())


@LIBRARY.method("table", "flatten ravel")
def _flatten(call: Call) -> Value:
    flat = call.table.copy(kind="vector") if len(call.table.columns) > 1 else as_data(call.table)
    return view_of(call.m, call.table, flat) if call.name == "ravel" else flat


@LIBRARY.function("loadtxt genfromtxt")
def _read(call: Call) -> Value:
    table, wanted = (
        unnamed(call.m.schema.table(call.m.here, "the file", path=text_of(call.first))),
        call.arg(None, "usecols"),
    )
    return column_ops.select(call.m, table, wanted) if wanted else table


def _side_by_side(call: Call, parts: list[Value]) -> Value:
    pieces = [to_table(call.m, present(part)) for part in parts]
    if not pieces:
        return Data()
    is_vector = all(piece.content.kind == "vector" for piece in pieces) and call.name != "column_stack"
    if call.name in ("column_stack", "__getitem__"):
        pieces = [
            to_table(call.m, as_data(piece)) if piece.content.kind == "vector" else piece for piece in pieces
        ]
    return column_ops.side_by_side(pieces).copy(kind="vector" if is_vector else "array")


@LIBRARY.function("hstack column_stack")
def _join_columns(call: Call) -> Value:
    return _side_by_side(call, list(call.m.elements(call.first)))


@LIBRARY.function("concatenate vstack stack append")
def concatenate(call: Call) -> Value:
    parts = [
        present(part) for part in (call.args[:2] if call.name == "append" else call.m.elements(call.first))
    ]
    if parts and all(isinstance(part, Items) and all(map(text_of, part.possible)) for part in parts):
        return Items((name for part in parts for name in call.m.elements(part)), "index")
    pieces = [to_table(call.m, part) for part in parts]
    are_matrices = any(isinstance(part, Table) and part.content.kind != "vector" for part in parts)
    stacks_rows = are_matrices or (
        call.name in ("vstack", "stack") and not all(isinstance(p, Data) for p in parts)
    )
    if pieces and stacks_rows and not call.across_columns(2 if call.name == "append" else 1):
        return stack(pieces)
    if call.name in ("vstack", "stack") and not call.across_columns(1):
        # Each column becomes a row, as in `array([a, b])`.
        return to_table(call.m, Items(parts))
    return _side_by_side(call, parts)


@LIBRARY.function("__getitem__")
def _index_trick(call: Call) -> Value | None:
    parts = (
        call.first.possible if isinstance(call.first, Items) and call.first.kind == "tuple" else [call.first]
    )
    if (
        isinstance(call.receiver, Imported)
        and ".r_." in call.receiver.path
        and all(isinstance(part, (Slice, Const)) for part in parts)
    ):
        return Items(parts)
    return _side_by_side(call, parts)


def _certain_positions(table: Table, key: Value) -> Value:
    """From a column that stands for any number of dummies on, a position may mean another column."""
    wide = [index for index, column in enumerate(table.columns) if (column.name or "").endswith(ANY_SUFFIX)]
    if not wide:
        return key
    positions = key.content if isinstance(key, Items) else [key]
    return Items([one for one in positions if (index := integer_of(one)) is None or index < wide[0]])


@LIBRARY.function("delete")
def _delete(call: Call) -> Value:
    table, key = to_table(call.m, call.first), call.arg(1, "obj") or NONE
    if call.m.schema.is_open:
        key = _certain_positions(table, key)
    return (
        column_ops.drop(call.m, table, key)
        if call.across_columns(2) or table.content.kind == "vector"
        else table.copy()
    )


@LIBRARY.function("take")
def _take(call: Call) -> Value:
    indices, axis = call.arg(1, "indices") or NONE, call.arg(2, "axis")
    if axis is None:
        return call.m.item(call.first, indices)
    return call.m.call_method(to_table(call.m, call.first), "take", [indices], {"axis": axis})


@LIBRARY.function("flip fliplr")
def _flip(call: Call) -> Value | None:
    table = call.first
    if not isinstance(table, Table):
        return None
    return table.copy() if call.arg(1, "axis") == Const(0) else table.having(reversed(table.columns))


@LIBRARY.function("roll rot90 compress extract take_along_axis tile repeat pad resize choose")
def _rearrange(call: Call) -> Value | None:
    """These move or pick a matrix's columns in ways that are not followed."""
    table = next((given for given in call.inputs if isinstance(given, Table)), None)
    if (
        table is None
        or len(table.columns) < 2
        or call.m.is_opaque(table)
        or call.arg(None, "axis") == Const(0)
    ):
        return None
    return table.having([open_pick(call.m, table).column], selected=True)


@LIBRARY.function("sort cumsum cumprod diff softmax")
def _mix(call: Call) -> Value | None:
    return blended(call.first) if isinstance(call.first, Table) and not call.m.is_opaque(call.first) else None


@LIBRARY.function("apply_along_axis")
def _apply_along_axis(call: Call) -> Value | None:
    table, axis = call.arg(2, "arr"), call.arg(1, "axis")
    if not (isinstance(table, Table) and axis):
        return None
    return call.m.call_method(table, "apply", [call.first], {"axis": axis, "args": Items(call.args[3:])})


@LIBRARY.function("insert")
def _insert(call: Call) -> Value | None:
    table, position = to_table(call.m, call.first), integer_of(call.arg(1, "obj"))
    if position is None or not (call.across_columns(3) or table.content.kind == "vector"):
        return None
    added = Column(None, as_data(call.arg(2, "values") or NONE))
    return table.having([*table.columns[:position], added, *table.columns[position:]])


@LIBRARY.function("hsplit split array_split")
def _split(call: Call) -> Value | None:
    table, cuts = call.first, call.arg(1)
    if not isinstance(table, Table):
        return None
    if not isinstance(cuts, Items):
        return Items(many(table.copy()))
    spans = [Slice(lower, upper, NONE) for lower, upper in pairwise([NONE, *cuts.possible, NONE])]
    is_by_column = call.name == "hsplit" or call.across_columns(2)
    return Items(column_ops.select(call.m, table, span) if is_by_column else table.copy() for span in spans)


@LIBRARY.function(" ".join(_ON_NAMES))
def _on_names(call: Call) -> Value | None:
    is_names = isinstance(call.first, Items) and all(map(text_of, call.first.possible))
    return call.m.call_method(call.first, _ON_NAMES[call.name], call.args[1:2]) if is_names else None


@LIBRARY.function("average")
def _weighted_average(call: Call) -> Value | None:
    weights = call.arg(None, "weights")
    is_by_person = isinstance(weights, Items) or (weights and call.across_columns(1))
    return dot(call.m, call.first, weights) if weights and is_by_person else None


@LIBRARY.function("dot matmul inner")
def _dot(call: Call) -> Value:
    return dot(call.m, call.first, call.arg(1) or NONE)


@LIBRARY.function("multiply")
def _multiply(call: Call) -> Value:
    return binary(call.m, "*", call.first, call.arg(1) or NONE)


def _either_cell(first: Value, second: Value) -> Value:
    return computed("where", first, second, dtype="number")


@LIBRARY.function("where")
def _where(call: Call) -> Value:
    if len(call.args) != 3:
        return computed("where", *call.inputs, dtype="bool")
    test, yes, no = map(call.m.scalar, call.args)
    if isinstance(test, Table):
        return cell_by_cell(call.m, _either_cell, cell_by_cell(call.m, _either_cell, test, yes), no)
    if isinstance(yes, Table) or isinstance(no, Table):
        return cell_by_cell(call.m, _either_cell, cell_by_cell(call.m, _either_cell, yes, no), test)
    chosen = call.m.choose(test, lambda: yes, lambda: no)
    result = as_data(chosen)
    return Data(result.flow, result.term, "text" if text_of(yes) else "number")


@LIBRARY.function(f"{REDUCTIONS} nanmean nanmedian percentile unique bincount count_nonzero corrcoef")
def reduce(call: Call) -> Value:
    values = to_table(call.m, call.first) if isinstance(call.first, Items) else call.first
    name = call.name if call.name in f"{REDUCTIONS} unique".split() else "mean"
    if isinstance(values, Table) and name == "unique":
        values = as_data(values)
    if call.flag("return_inverse"):
        return Items([summary_of(values), computed("codes", values, dtype="number")], "tuple")
    parts = call.first.possible if isinstance(call.first, Items) else []
    are_matrices = any(isinstance(part, Table) and part.content.kind != "vector" for part in parts)
    if are_matrices or not isinstance(values, (Table, Data)):
        return computed(call.name, values)
    axis = call.arg(2 if call.name in ("percentile", "quantile") else 1, "axis", "dim")
    return call.m.call_method(values, name, [], {"axis": axis} if axis else {})


@LIBRARY.function("zeros ones empty full arange linspace eye zeros_like ones_like full_like")
def blank(call: Call) -> Value:
    size = integer_of(call.first) or 0
    if (
        dtypes.family(call.arg(1, "dtype")) == "bool"
        and call.name in ("zeros", "ones")
        and 0 < size < MAX_ITEMS
    ):
        return Items([Const(call.name == "ones")] * size, "mask")
    if call.name == "arange" and all(integer_of(bound) is not None for bound in call.args):
        return call.m.call(Imported("range"), call.args)
    if "full" in call.name:
        return computed(call.name, call.m.scalar(call.arg(1, "fill_value") or NONE), dtype="number")
    if call.name in ("arange", "linspace"):
        bounds = (call.m.scalar(bound) for bound in call.inputs)
        return Data(
            union(flow for flow in map(flow_of, bounds) if flow.own).derive().marked(POSITION), dtype="number"
        )
    shape = call.first.content if isinstance(call.first, Items) else ()
    if (
        len(shape) == 2
        and isinstance(shape[0], Data)
        and 1 < (width := integer_of(shape[1]) or 0) <= _WIDEST_BLANK
    ):
        # A row for each person, whose columns are then filled one by one.
        return Table(
            Layout(tuple(Column(None, Data(dtype="number")) for _ in range(width)), "array", built=True)
        )
    return Data(NO_FLOW, dtype="number")


@LIBRARY.function("putmask place copyto put")
def _change_in_place(call: Call) -> Value:
    changed = computed(call.name, *map(call.m.scalar, call.inputs))
    write_through(call.m, call.first, call.first, changed)
    if call.variable:
        call.m.assign(ast.Name(call.variable), changed)
    return NONE


@LIBRARY.function("isscalar iterable ndim shape size")
def _form(call: Call) -> Value:
    """Whether a value is one or many says nothing of the person."""
    return Data(dtype="bool" if call.name.startswith("i") else "number")


@LIBRARY.function("issubdtype")
def _is_subtype(call: Call) -> Value:
    own = call.first.name if isinstance(call.first, Object) else ""
    return dtypes.answer(dtypes.matches(own, call.args[1:]))


@LIBRARY.function("vectorize")
def _vectorize(call: Call) -> Value:
    return call.first


@LIBRARY.function("lstsq polyfit nnls linregress curve_fit")
def _least_squares(call: Call) -> Value:
    start = 1 if call.name == "curve_fit" else 0
    features = call.arg(start, "a", "A", "x", "xdata") or Data()
    given = features
    if start and isinstance(curve := call.first, Function):
        given = call.m.call(curve, [features, *(Data(dtype="number") for _ in curve.parameters[1:])])
    estimators.train(call, NONE, given, call.arg(start + 1))
    return Data(flow_of(features).summarise().marked(LEARNED))


@LIBRARY.function(
    "pearsonr spearmanr kendalltau pointbiserialr ttest_ind mannwhitneyu ks_2samp f_oneway kruskal"
)
@LIBRARY.function("chi2_contingency fisher_exact wasserstein_distance cov histogram nanstd nanquantile")
def _statistic(call: Call) -> Value | None:
    return None if call.across_columns() else summary_of(*map(call.m.scalar, call.inputs))


@LIBRARY.function("solve inv pinv")
def _solve(call: Call) -> Value:
    if flow_of(call.first).own:
        call.m.models.note_training()
    return computed(call.name, *call.inputs)


@LIBRARY.function(ANY)
def elementwise(call: Call) -> Value:
    if isinstance(call.receiver, Imported) and ".random." in call.receiver.path:
        return (
            call.first if call.name == "permutation" and isinstance(call.first, Table) else random_draw(call)
        )
    inputs = [call.m.scalar(value) for value in call.inputs if not isinstance(value, Imported)]
    result = passed_on(call, *inputs)
    if isinstance(result, Data) and call.name in (
        "isin",
        "isnan",
        "logical_and",
        "logical_or",
        "logical_not",
    ):
        result.dtype = "bool"
    return result
