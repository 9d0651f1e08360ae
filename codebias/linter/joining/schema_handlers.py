"""Teach the interpreter pandera, whose schemas check a table and tell its columns."""

from codebias.linter.file_handlers import reader_of
from codebias.linter.joining.schemas import typed
from codebias.linter.open_schema import TableSource
from codebias_metrics.interpreter import (
    Call,
    Class,
    Const,
    Entries,
    Imported,
    Library,
    Object,
    Table,
    Value,
    expect,
    texts,
    unknown_columns,
)
from data_builder.attributes import Attribute

LIBRARY = Library(also="pandera", needs_import=True, precedence=8)
LIBRARIES = (LIBRARY,)
_SCHEMA_CLASSES = frozenset({"DataFrameModel", "SchemaModel"})


@LIBRARY.function("Column")
def _column(call: Call) -> Value:
    kind = call.arg(0, "dtype")
    return Const(kind.name if isinstance(kind, Imported) else str(getattr(kind, "value", "")))


@LIBRARY.function("DataFrameSchema")
def _schema(call: Call) -> Value:
    columns = call.arg(0, "columns") or Entries({})
    return Object("schema", parts={"columns": columns, "strict": call.arg(None, "strict") or Const(False)})


@LIBRARY.method("schema", "validate __call__")
def _validate(call: Call) -> Value:
    columns = call.subject.parts["columns"]
    if not isinstance(columns, Entries) or not all(isinstance(name, str) for name in columns.content):
        return call.first
    header = [typed(str(name), str(getattr(kind, "value", ""))) for name, kind in columns.content.items()]
    return _validated(call, header, call.subject.parts["strict"])


@LIBRARY.method("other", "validate")
def _validate_by_class(call: Call) -> Value | None:
    of = call.receiver
    if not (isinstance(of, Class) and of.library_bases & _SCHEMA_CLASSES):
        return None
    options = of.find("Config")
    strict = options.find("strict") if isinstance(options, Class) else None
    return _validated(call, list(map(Attribute, of.fields)), strict or Const(False))


def _validated(call: Call, header: list[Attribute], strict: Value) -> Value:
    """A strict schema lets no other column through."""
    m, table, names = reader_of(call), call.first, [column.name for column in header]
    if not isinstance(table, Table):
        return table
    expect(m, table, names)
    if strict == Const("filter"):
        return m.item(table, texts(names))
    if strict != Const(True) or not unknown_columns(m, table):
        return table
    known = {column.name: column for column in table.columns}
    whole = m.schema.table_of(header, TableSource(m.here, "the schema", is_read=True))
    return whole.having(known.get(column.name, column) for column in whole.columns)
