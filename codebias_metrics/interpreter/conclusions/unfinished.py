"""Judge code that never reaches `fit` on what it was building."""

from collections.abc import Iterator
from dataclasses import replace

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.observations import Named
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS
from codebias_metrics.interpreter.tables.column_ops import select
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import UNLISTED
from codebias_metrics.interpreter.values.values import Items, Object, Table, text_of


def note_intended_features(m: Machine, returned: list[Named]) -> None:
    """Note the features that the code had chosen, by the best sign that it gives."""
    pipeline = estimators.last_pipeline(m)
    for candidates in (_named_matrices(m), returned, _selected_tables(m)):
        if matrices := _latest(candidates):
            for matrix in matrices:
                _note(m, matrix, pipeline, "is in the feature matrix")
            return
    lists = list(_named_lists(m))
    if pipeline and _note_whole_table(m, pipeline):
        return
    for named in lists:
        _note(m, named, None, "is in the list of features")
    if not lists and (unplaced := estimators.last_column_transformer(m)):
        _note_whole_table(m, unplaced)


def _note_whole_table(m: Machine, transformer: Object) -> bool:
    features = estimators.model_input(m, transformer, m.unknown_argument("the table"))
    m.note(Role.FEATURE, flow_of(features), "is passed on by a transformer")
    return isinstance(features, Table) and features.content.selected


def _note(m: Machine, named: Named, pipeline: Object | None, what: str) -> None:
    m.file, m.cell, m.line = named.location
    features = estimators.model_input(m, pipeline, named.value) if pipeline else named.value
    m.note(Role.FEATURE, flow_of(to_table(m, features)), what, named.name)


def _latest(candidates: list[Named]) -> list[Named]:
    """The last matrix, and any before it that it does not supersede, such as its other half."""
    chosen: list[Named] = []
    covered: set[str] = set()
    for named in reversed(candidates):
        attributes = flow_of(named.value).attributes
        if not attributes & covered and named.name not in (other.name for other in chosen):
            chosen.append(named)
            covered |= attributes
    return chosen


def _named_matrices(m: Machine) -> list[Named]:
    return [
        named
        for named in m.observed.named
        if cues.MATRIX_NAME.search(named.name)
        and not cues.LEFT_OUT.search(named.name)
        and (flow_of(named.value).own or flow_of(named.value).is_open)
        and not (isinstance(named.value, Table) and _is_whole(named.value))
    ]


def _is_whole(table: Table) -> bool:
    return not (table.content.selected or table.content.built)


def _selected_tables(m: Machine) -> list[Named]:
    """Tables that have been parted from the target."""
    return [
        named
        for named in m.observed.named
        if isinstance(named.value, Table)
        and named.value.content.selected
        and m.models.is_expected
        and not cues.LEFT_OUT.search(named.name)
        and not holds_target(named.value)
    ]


def holds_target(table: Table) -> bool:
    return any(
        column.name == UNLISTED_COLUMNS or UNLISTED in flow_of(column.value).marks for column in table.columns
    )


def _named_lists(m: Machine) -> Iterator[Named]:
    latest = {named.name: named for named in m.observed.named}
    for name, named in latest.items():
        names = named.value
        is_list_of_names = isinstance(names, Items) and any(
            m.schema.names.match(text_of(item) or "") for item in names.possible
        )
        if is_list_of_names and cues.FEATURE_LIST_NAME.search(name) and not cues.LEFT_OUT.search(name):
            m.file, m.cell, m.line = named.location
            yield replace(named, value=select(m, m.schema.table(m.here, "the table"), names))
