"""What each kind of transformer passes on."""

import re

from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import blended, to_table
from codebias_metrics.interpreter.tables.selection import (
    ANY_SUFFIX,
    as_chosen_by_data,
    doubted,
    names_of,
    resolve,
    unresolved,
)
from codebias_metrics.interpreter.values.dependence import computed
from codebias_metrics.interpreter.values.flow import CALLER, NO_FLOW, Mark
from codebias_metrics.interpreter.values.joins import with_presence
from codebias_metrics.interpreter.values.values import (
    FALSE,
    NONE,
    TRUE,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Instance,
    Items,
    Maybe,
    Object,
    Partial,
    Table,
    Value,
    present,
    text_of,
)

TRANSFORMER_KINDS = "transformer pipeline columns union"
_MIXES_COLUMNS = re.compile(
    r"PCA|SVD|ICA|Polynomial|KNNImputer|IterativeImputer|^Normalizer|Hasher"
    r"|NMF|Nystroem|RBFSampler|Chi2Sampler|TSNE|UMAP|Isomap|Embedding|Projection|FactorAnalysis|Agglomeration"
)
_SELECTS_BY_DATA = re.compile(r"Select|^RFE|VarianceThreshold")
_MAKES_DUMMIES = re.compile(r"OneHot|LabelBinarizer|Vectorizer|Spline")


def listed_steps(composite: Object) -> Value:
    """The list that a pipeline, a column transformer or a union holds, under any of its names."""
    parts = composite.parts
    return parts.get("transformers") or parts.get("transformer_list") or parts.get("steps", NONE)


def steps_of(pipeline: Object) -> list[Value]:
    """A step that is there only on some condition is a `Maybe`."""
    listed = listed_steps(pipeline)
    steps = []
    for entry in listed.content if isinstance(listed, Items) else [listed]:
        step = present(entry)
        steps.append(
            with_presence(step.possible[-1] if isinstance(step, Items) and step.content else step, entry)
        )
    return steps


def is_out_of_sight(m: Machine, step: Value) -> bool:
    return m.is_opaque(step) or isinstance(step, Data)


def any_columns_of(m: Machine, features: Value, why: str) -> Table:
    """What is left after a step that may keep or drop any column."""
    table = to_table(m, features)
    if m.schema.is_open:
        return column_ops.select(m, table, Data(NO_FLOW.marked(CALLER)))
    return table.having((doubted(column, why) for column in table.columns), selected=True)


def through_step(m: Machine, step: Value, features: Value) -> Value:
    """What a step of a pipeline passes on. One out of sight may be what picks the features from a table."""
    is_unpicked = isinstance(features, Table) and (features.content.dropped or not features.content.selected)
    if is_unpicked and is_out_of_sight(m, present(step)):
        return any_columns_of(m, features, "a step that is out of sight is given the whole table")
    return transform(m, step, features)


def transform(m: Machine, transformer: Value, features: Value, *, fitting: bool = True) -> Value:
    m.spend()
    if isinstance(transformer, Maybe):
        step = transformer.value
        return m.choose(
            Data(transformer.presence),
            lambda: transform(m, step, features, fitting=fitting),
            lambda: features,
        )
    if isinstance(transformer, Either):
        return m.spread(transformer, lambda option: transform(m, option, features, fitting=fitting))
    if isinstance(transformer, Instance):
        if fitting and transformer.of.find("fit_transform") and not transformer.of.find("transform"):
            return m.call_method(transformer, "fit_transform", [features, Data()])
        if fitting and transformer.of.find("fit"):
            m.call_method(transformer, "fit", [features, Data()])
        return m.call_method(transformer, "transform", [features])
    if not isinstance(transformer, Object):
        return features
    result = _apply(m, transformer, features)
    if fitting:
        transformer.parts["fitted on"] = to_table(m, features)
    return result


def _apply(m: Machine, transformer: Object, features: Value) -> Value:
    if transformer.kind == "pipeline":
        for step in steps_of(transformer):
            features = through_step(m, step, features)
        return features
    if transformer.kind == "union":
        steps = [step for step in map(present, steps_of(transformer)) if text_of(step) != "drop"]
        outputs = [to_table(m, through_step(m, step, features)) for step in steps]
        return column_ops.side_by_side(outputs) if outputs else features
    if transformer.kind == "columns":
        return _by_column(m, transformer, to_table(m, features))
    if transformer.kind == "remover":
        return m.call_method(transformer, "transform", [features])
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
    return _apply_to_table(m, transformer, to_table(m, features))


def _apply_to_table(m: Machine, transformer: Object, table: Table) -> Table:
    """A plain transformer, which holds no others."""
    if transformer.name == "DropFeatures":
        return column_ops.drop(m, table, next(iter(transformer.parts.values()), NONE))
    if transformer.name == "ColumnSelector":
        return column_ops.select(
            m, table, transformer.parts.get("cols") or transformer.parts.get("0") or NONE
        )
    is_given_names = bool(transformer.parts) and _is_given_names(m, transformer)
    if is_given_names and not m.schema.is_open:
        line = (transformer.location or m.here).line
        return any_columns_of(
            m,
            table,
            f"`{transformer.name}` on line {line} is unknown, and may pick columns by name",
        )
    if _MIXES_COLUMNS.search(transformer.name) and not is_given_names:
        return table if m.is_opaque(table) else blended(table).copy(kind="array")
    if transformer.kind == "thing" or is_given_names:
        return _assumed_to_pass(m, transformer, table)
    makes_dummies = _MAKES_DUMMIES.search(transformer.name)
    m.spend(len(table.columns))
    columns: list[Column] = []
    for name, value, source in table.columns:
        recoded = _recoded(transformer, value)
        if makes_dummies and name:
            columns += [Column(f"{name}_{level}", recoded, name) for level in _levels(transformer, value)]
        else:
            columns.append(Column(name, recoded, source))
    if _SELECTS_BY_DATA.search(transformer.name):
        columns = list(map(as_chosen_by_data, columns))
    return table.having(columns, kind="vector" if table.content.kind == "vector" else "array")


def _is_given_names(m: Machine, transformer: Object) -> bool:
    """None of scikit-learn's plain transformers takes column names. Another library's may pick by them."""
    if re.search("Encoder|Imputer|SMOTE|Winsorizer|Discreti[sz]er|Capper", transformer.name):
        return False
    lists = (part.possible for part in transformer.parts.values() if isinstance(part, Items))
    return any(m.schema.names.match(text_of(name) or "") for names in lists for name in names)


def _assumed_to_pass(m: Machine, transformer: Object, table: Table) -> Table:
    name, line = transformer.name or "transform", (transformer.location or m.here).line
    doubt = f"`{name}` on line {line} is assumed to pass on all its inputs"

    def passed(value: Value) -> Value:
        result = computed(name, value, dtype="number")
        result.flow = result.flow.marked(
            *(Mark("unknown call", doubt, one) for one in result.flow.attributes)
        )
        return result

    return column_ops.map_columns(m, table, passed)


def _levels(encoder: Object, value: Value) -> list[str]:
    levels = sorted(value.categories) if isinstance(value, Data) and "OneHot" in encoder.name else []
    drop = text_of(encoder.parts.get("drop"))
    if drop == "first" or (drop == "if_binary" and len(levels) == 2):
        levels = levels[1:]
    return levels or [ANY_SUFFIX]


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
    unsure: set[int | None] = set()  # Those that an entry which was not followed may drop.
    for entry in m.elements(listed_steps(transformer)):
        parts = present(entry)
        if not isinstance(parts, Items) or len(parts.content) < 2:
            outputs.append(any_columns_of(m, table, unresolved(m)))
            unsure.update(range(len(table.columns)))
            continue
        *_, step, key = parts.possible
        if isinstance(key, (Function, Partial, Instance)) or (
            isinstance(key, Object) and key.kind == "selector"
        ):
            key = m.call(key, [table])
        picks = resolve(m, table, with_presence(key, entry))
        taken.update(pick.position for pick in picks if pick.certain)
        if text_of(step) == "drop":
            unsure.update(pick.position for pick in picks if pick.is_open)
        weights = transformer.parts.get("transformer_weights")
        is_muted = isinstance(weights, Entries) and weights.content.get(text_of(parts.content[0])) == Const(0)
        if text_of(step) != "drop" and not is_muted:
            picked = column_ops.keep(m, table, [pick.column for pick in picks], transformer.location)
            label = (
                text_of(parts.possible[0]) if len(parts.content) > 2 else getattr(step, "name", "").lower()
            )
            outputs.append(_prefixed(transformer, label, to_table(m, transform(m, step, picked))))
    remainder = transformer.parts.get("remainder", Const("drop"))
    if text_of(remainder) != "drop":
        if is_out_of_sight(m, remainder):
            unsure.update(range(len(table.columns)))
        rest = table.having(
            doubted(column, unresolved(m)) if index in unsure else column
            for index, column in enumerate(table.columns)
            if index not in taken
        )
        outputs.append(_prefixed(transformer, "remainder", to_table(m, transform(m, remainder, rest))))
    return column_ops.side_by_side(outputs or [table.having((), selected=True)]).copy(kind="array")


def _prefixed(transformer: Object, label: str | None, output: Table) -> Table:
    """A part's output is named after the part, which shows only once the code asks for names."""
    if "shows names" not in transformer.parts or transformer.parts.get("verbose_feature_names_out") == FALSE:
        return output
    return output.having(Column(f"{label}__{name}", value, source) for name, value, source in output.columns)


def named_steps(composite: Object) -> dict[str, Items]:
    """The `(name, step, ...)` tuples of a pipeline or a column transformer, by name."""
    listed = listed_steps(composite)
    steps = (step for step in listed.possible if isinstance(step, Items)) if isinstance(listed, Items) else ()
    return {name: step for step in steps if len(step.content) > 1 and (name := text_of(step.content[0]))}


def output_names(m: Machine, transformer: Object) -> Value | None:
    features = transformer.parts.get("fitted on")
    if features is None:
        return None
    shown = Object(transformer.kind, transformer.name, {**transformer.parts, "shows names": TRUE})
    return names_of(to_table(m, transform(m, shown, features)))
