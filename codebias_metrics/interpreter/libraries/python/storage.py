"""Files and databases. What the code writes of a person, and later reads back, is not followed.

These handlers only take note, and leave each call's result to the next handler.
"""

import re
from pathlib import PurePosixPath

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, union
from codebias_metrics.interpreter.values.values import Imported, Table, Value, text_of, wording_of

LIBRARY = Library(also="builtins io json yaml pickle joblib numpy pandas", precedence=5)
_ANYWHERE = ""
"""A place that is not known, and so may be any other."""
_HANDLES = "table data thing"
_CHANGED_TABLE = re.compile(r"\b(?:into|update)\W+(\w+)", re.IGNORECASE)
_QUERIED_TABLE = re.compile(r"\b(?:from|join)\W+(\w+)", re.IGNORECASE)


def _place(m: Machine, file: Value) -> str:
    """Of a path or an open file. Two paths that the caller gives are taken to differ."""
    if isinstance(file, Table) and m.is_opaque(file):
        return m.file_places.get(file.content.argument, f"<argument {file.content.argument}>")
    return PurePosixPath(text_of(file) or _ANYWHERE).name


def _write(m: Machine, place: str, *values: Value) -> None:
    flow = union(flow_of(m.scalar(value)) for value in (*values, *m.conditions))
    if flow.own:
        m.written[place] = m.written.get(place, NO_FLOW) | flow


def _read(m: Machine, place: str) -> None:
    for other, flow in m.written.items():
        if place == other or _ANYWHERE in (place, other):
            m.leave_open(f"line {m.line} may read back a person's value that the code wrote", flow.attributes)


@LIBRARY.function("open")
@LIBRARY.method("data", "open")
def _open(call: Call) -> Value | None:
    m, is_method = call.m, not isinstance(call.receiver, Imported)
    place = _place(m, call.receiver if is_method else call.first)
    mode = text_of(call.arg(0 if is_method else 1, "mode")) or "r"
    if "r" in mode:
        _read(m, place)
    if is_method:
        return None
    file = m.unknown_argument("the file")
    m.file_places[file.content.argument] = place
    return file


@LIBRARY.method(_HANDLES, "write writelines writerow writerows write_text write_bytes")
def _write_to_file(call: Call) -> None:
    _write(call.m, _place(call.m, call.receiver), *call.inputs)


@LIBRARY.function("print")
def _print_to_file(call: Call) -> None:
    if (file := call.arg(None, "file")) and not isinstance(file, Imported):
        _write(call.m, _place(call.m, file), *call.args)


@LIBRARY.function("dump safe_dump")
def _dump(call: Call) -> None:
    if file := call.arg(1, "fp", "file", "filename", "stream"):
        _write(call.m, _place(call.m, file), call.first)


@LIBRARY.function("save savetxt savez")
def _save_arrays(call: Call) -> None:
    # NumPy adds a suffix to the name, so that the place is not known.
    _write(call.m, _place(call.m, call.first) if call.name == "savetxt" else _ANYWHERE, *call.inputs[1:])


@LIBRARY.method(_HANDLES, "read readline readlines read_text read_bytes")
def _read_from_file(call: Call) -> None:
    _read(call.m, _place(call.m, call.receiver))


@LIBRARY.function("load safe_load loadtxt genfromtxt read_csv read_json read_pickle")
def _load(call: Call) -> None:
    _read(call.m, _place(call.m, call.first))


@LIBRARY.function("read_sql read_sql_query")
@LIBRARY.method(f"{_HANDLES} database", "execute executemany")
def _run_sql(call: Call) -> None:
    statement = wording_of(call.first)
    for table in _QUERIED_TABLE.findall(statement):
        _read(call.m, f"<table {table.lower()}>")
    for table in _CHANGED_TABLE.findall(statement):
        _write(call.m, f"<table {table.lower()}>", *call.inputs)
