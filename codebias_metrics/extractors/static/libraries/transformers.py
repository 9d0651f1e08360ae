"""What each kind of transformer passes on."""

import re

from codebias_metrics.extractors.static import tables
from codebias_metrics.extractors.static.flow import CALLER, NO_FLOW
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.matrices import blended, to_table
from codebias_metrics.extractors.static.values import (
    NONE,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Instance,
    Items,
    Object,
    Table,
    Value,
    computed,
    present,
    text_of,
)

TRANSFORMER_KINDS = "transformer pipeline columns union"
_MIXES_COLUMNS = re.compile(r"PCA|SVD|ICA|Polynomial|KNNImputer|IterativeImputer|^Normalizer|Hasher")
_MAKES_DUMMIES = re.compile(r"OneHot|LabelBinarizer|Vectorizer")


def steps_of(pipeline: Object) -> list[Value]:
    listed = pipeline.parts["steps"]
    steps = listed.possible if isinstance(listed, Items) else [listed]
    return [step.possible[-1] if isinstance(step, Items) and step.content else step for step in steps]


def transform(m: Machine, transformer: Value, features: Value, *, fitting: bool = True) -> Value:
    m.spend()
    if isinstance(transformer, Either):
        return m.spread(transformer, lambda option: transform(m, option, features, fitting=fitting))
    if isinstance(transformer, Instance):
        if fitting and transformer.of.find("fit"):
            m.call_method(transformer, "fit", [features, Data()])
        return m.call_method(transformer, "transform", [features])
    if not isinstance(transformer, Object):
        return features
    result = _apply(m, transformer, features)
    if fitting:
        transformer.parts |= {"fitted on": to_table(m, features), "output": to_table(m, result)}
    return result


def _apply(m: Machine, transformer: Object, features: Value) -> Value:
    if transformer.kind == "pipeline":
        for step in steps_of(transformer):
            features = transform(m, step, features)
        return features
    if transformer.kind == "union":
        outputs = [to_table(m, transform(m, step, features)) for step in steps_of(transformer)]
        return tables.side_by_side(outputs) if outputs else features
    if transformer.kind == "columns":
        return _by_column(m, transformer, to_table(m, features))
    if transformer.name == "FunctionTransformer":
        function = transformer.parts.get("func") or transformer.parts.get("0")
        keywords = transformer.parts.get("kw_args")
        given = (
            {str(name): value for name, value in keywords.content.items()}
            if isinstance(keywords, Entries)
            else {}
        )
        return m.call(function, [features], given) if function and function != NONE else features
    if isinstance(features, Data):
        return _recoded(transformer, features)
    table = to_table(m, features)
    if _MIXES_COLUMNS.search(transformer.name):
        return table if m.is_opaque(table) else blended(table).copy(kind="array")
    makes_dummies = _MAKES_DUMMIES.search(transformer.name)
    m.spend(len(table.columns))
    columns = [
        Column(f"{name}_{tables.ANY_SUFFIX}", _recoded(transformer, value), name)
        if makes_dummies and name
        else Column(name, _recoded(transformer, value), source)
        for name, value, source in table.columns
    ]
    return table.having(columns, kind="vector" if table.content.kind == "vector" else "array")


def _recoded(transformer: Object, value: Value) -> Value:
    keeps_type = "Imputer" in transformer.name and isinstance(value, Data)
    result = computed(
        transformer.name, value, dtype=value.dtype if keeps_type and isinstance(value, Data) else "number"
    )
    result.name = value.name if isinstance(value, Data) else None
    return result


def _by_column(m: Machine, transformer: Object, table: Table) -> Value:
    outputs: list[Table] = []
    taken: set[int | None] = set()
    for entry in m.elements(transformer.parts["steps"]):
        parts = present(entry)
        if not isinstance(parts, Items) or len(parts.content) < 2:
            return tables.select(m, table, Data(NO_FLOW.marked(CALLER)))
        *_, step, key = parts.possible
        if isinstance(key, Function) or (isinstance(key, Object) and key.kind == "selector"):
            key = m.call(key, [table])
        picks = tables.resolve(m, table, key)
        taken.update(pick.position for pick in picks if pick.certain)
        if text_of(step) != "drop":
            picked = tables.keep(m, table, [pick.column for pick in picks])
            outputs.append(to_table(m, transform(m, step, picked)))
    remainder = transformer.parts.get("remainder", Const("drop"))
    if text_of(remainder) != "drop":
        rest = table.having(column for index, column in enumerate(table.columns) if index not in taken)
        outputs.append(to_table(m, transform(m, remainder, rest)))
    return tables.side_by_side(outputs or [table.having((), selected=True)]).copy(kind="array")


def output_names(transformer: Object) -> Value | None:
    output = transformer.parts.get("output")
    return tables.names_of(output) if isinstance(output, Table) else None
