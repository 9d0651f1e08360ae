"""Teach the interpreter the calls that save something for a later stage, and those that load it."""

import re

from codebias.linter.file_handlers import reader_of
from codebias.linter.headers import TablePart
from codebias.linter.joining.paths import table_place
from codebias.linter.joining.stages import LOGGED_MODEL
from codebias_metrics.interpreter import (
    NONE,
    Call,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Imported,
    Instance,
    Items,
    Library,
    Object,
    Table,
    Value,
    alternatives,
    integer_of,
    text_of,
    to_table,
)

LIBRARY = Library(also="pandas polars dask", precedence=8)
OBJECTS = Library(also="joblib pickle dill cloudpickle skops json yaml numpy scipy", precedence=8)
REGISTRIES = Library(also="mlflow bentoml", precedence=8)
LIBRARIES = (LIBRARY, OBJECTS, REGISTRIES)
_NAMED_MODEL = re.compile(r"models:/([\w.-]+)(?=[/@])")
_PATH_NAMES = ("filepath_or_buffer", "io", "path", "path_or_buf", "source", "file", "excel_writer")


@LIBRARY.method("table", "to_csv to_excel to_parquet to_pickle to_feather to_json")
@LIBRARY.method("table", "write_csv write_parquet sink_parquet")
def _save_table(call: Call) -> Value | None:
    m, table = reader_of(call), call.table
    if (path := call.arg(0, *_PATH_NAMES)) is None:
        return None
    if call.name in ("to_csv", "to_excel"):
        has_index = call.kwargs.get("index") not in (Const(False), NONE)
        index = table.content.row_labels or [Column("Unnamed: 0", Data(dtype="number"))]
        table = table.having([*(index if has_index else ()), *table.columns], row_labels=())
    m.stages.save(m.path_of(path), table)
    return None


@LIBRARY.method("data", "to_csv to_parquet to_pickle")
def _save_column(call: Call) -> None:
    """What unknown code returned, and nothing describes, may as well be a whole table."""
    m = reader_of(call)
    if path := call.arg(0, *_PATH_NAMES):
        table = to_table(m, call.receiver).copy(kind="frame")
        m.stages.save(m.path_of(path), m.shown_to_have_columns(table))


@LIBRARY.function("read_csv read_excel read_json read_parquet read_table read_pickle read_feather")
@LIBRARY.function("scan_csv scan_parquet")
def _load_table(call: Call) -> Value | None:
    """The library's own handler takes the table from `saved_tables`, and applies the call's options."""
    m, given = reader_of(call), call.arg(0, *_PATH_NAMES) or call.first
    if isinstance(given, Either) and call.args and all(map(m.path_of, alternatives(given))):
        return m.spread(given, lambda one: m.call(call.receiver, [one, *call.args[1:]], call.kwargs))
    path = m.path_of(given).strip()
    if "\n" in path:
        return None
    m.saved_tables.pop(path, None)
    made = m.stages.load(path, is_table=True)
    if isinstance(made, Table):
        m.saved_tables[path] = made.copy(kind="frame")
    elif made and call.name == "read_pickle":
        return made
    elif path and (part := _part_of_file(call, path)):
        m.saved_tables[path] = m.schema.table(m.here, "the file", path=part)
    return None


def _part_of_file(call: Call, path: str) -> TablePart | None:
    if call.kwargs.get("header") == NONE:
        return None
    part = TablePart(path)
    part.skipped = max(
        0, sum(integer_of(call.kwargs.get(name)) or 0 for name in ("header", "skiprows", "skip_rows"))
    )
    if call.name == "read_excel":
        sheet = call.args[1] if len(call.args) > 1 else call.kwargs.get("sheet_name", Const(0))
        position = integer_of(sheet)
        part.sheet = text_of(sheet) or "" if position is None else position
    return part if part.skipped or part.sheet is not None else None


@LIBRARY.method("table", "to_sql")
def _save_in_database(call: Call) -> None:
    if name := text_of(call.arg(0, "name")):
        reader_of(call).stages.save(table_place(name), call.table)


@LIBRARY.attribute("table", "write")
def _spark_writer(call: Call) -> Value | None:
    return None if call.m.is_opaque(call.table) else Object("writer", parts={"table": call.table})


@LIBRARY.method("writer", "mode format option options partitionBy")
def _configure_writer(call: Call) -> Value:
    return call.receiver


@LIBRARY.method("writer", "csv parquet save saveAsTable insertInto")
def _save_with_spark(call: Call) -> Value:
    m, is_table = reader_of(call), call.name in ("saveAsTable", "insertInto")
    place = table_place(m.path_of(call.first)) if is_table else m.path_of(call.first)
    m.stages.save(place, call.subject.parts["table"])
    return NONE


@LIBRARY.method("table", "createOrReplaceTempView createTempView")
def _name_for_queries(call: Call) -> Value:
    reader_of(call).stages.save(table_place(call.m.path_of(call.first)), call.table)
    return NONE


@LIBRARY.method("spark", "csv parquet json load table")
def _load_with_spark(call: Call) -> Value | None:
    m, path = reader_of(call), call.m.path_of(call.first)
    return m.stored_table(path) if call.name == "table" and path else m.stages.load(path, is_table=True)


@OBJECTS.function("dump safe_dump")
def _save_object(call: Call) -> None:
    value, file = call.arg(0, "value", "obj", "data"), call.arg(1, "filename", "file", "fp", "stream")
    if value and file:
        reader_of(call).stages.save(call.m.path_of(file), value)


@OBJECTS.function("save savetxt save_npz savez savez_compressed")
def _save_array(call: Call) -> None:
    m, path = reader_of(call), call.m.path_of(call.first)
    is_archive = call.name.startswith("savez")
    value = Entries(dict(call.kwargs.items())) if is_archive else call.arg(1, "arr", "X", "matrix")
    if value and path:
        suffix = "" if "." in path.rpartition("/")[2] else ".npy" if call.name == "save" else ".npz"
        m.stages.save(path + suffix, value)


@LIBRARY.method("constant table document", "write_text write_bytes write")
def _write_dumped(call: Call) -> None:
    """What `dumps` gives stands for what it was given."""
    if isinstance(call.first, (Entries, Items, Object)):
        reader_of(call).stages.save(call.m.path_of(call.receiver), call.first)


@OBJECTS.function("load loads safe_load load_npz loadtxt")
def _load_object(call: Call) -> Value | None:
    m, path = reader_of(call), call.m.path_of(call.first)
    is_document = isinstance(call.first, Object) and call.first.kind == "document"
    is_text = call.name == "loads" and not isinstance(call.first, Table)
    return None if is_document or is_text else m.stages.load(path, is_table=call.name == "loadtxt")


@REGISTRIES.function("log_model save_model")
def _register_model(call: Call) -> None:
    """Each call adds a model, and replaces none. MLflow calls a `python_model` in a way of its own."""
    given = (
        value for name, value in call.kwargs.items() if name.endswith("model") and name != "python_model"
    )
    models = (one for one in (*call.args, *given) if isinstance(one, (Object, Instance, Either)))
    if model := next(models, None):
        reader_of(call).stages.add(LOGGED_MODEL, model)


@REGISTRIES.function("load_model")
def _load_registered_model(call: Call) -> Value | None:
    is_mlflow = isinstance(call.receiver, Imported) and call.receiver.package == "mlflow"
    if not is_mlflow or _is_registered_elsewhere(call):
        return None
    return reader_of(call).stages.load(LOGGED_MODEL, is_table=False)


def _is_registered_elsewhere(call: Call) -> bool:
    """Whether the project knows the model's name only from the addresses that it loads."""
    if not (address := _NAMED_MODEL.match(text_of(call.first) or "")):
        return False
    around, name = reader_of(call).project.around(), address[1]
    texts = map(around.text, around.mentioning([name], [*around.code, *around.documents]))
    return all(text.count(name) == text.count(address[0]) for text in texts)


@LIBRARY.method("model", "save_model save")
def _save_itself(call: Call) -> None:
    reader_of(call).stages.save(call.m.path_of(call.first), call.receiver)


@LIBRARY.method("table data thing", "xcom_push")
def _push(call: Call) -> Value | None:
    key, value = text_of(call.arg(0, "key")), call.arg(1, "value")
    if not (key and value):
        return None
    reader_of(call).stages.save(f"xcom:{key}", value)
    return NONE


@LIBRARY.method("table data thing", "xcom_pull")
def _pull(call: Call) -> Value | None:
    key = text_of(call.arg(None, "key"))
    return reader_of(call).stages.load(f"xcom:{key}", is_table=False) if key else None
