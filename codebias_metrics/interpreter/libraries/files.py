"""Paths, and the settings files that they lead to. These handlers act only on a user's project."""

import posixpath
from pathlib import PurePosixPath

from codebias_metrics.interpreter.libraries.python.standard import from_json
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Imported,
    Items,
    Object,
    Table,
    Value,
    text_of,
    texts,
    wording_of,
)

LIBRARY = Library(
    also="builtins io codecs csv os sys pathlib json yaml ruamel tomllib tomli toml omegaconf",
    usual_imports="csv, json, os, sys",
    precedence=5,
)


def _parts(call: Call, *values: Value) -> list[str]:
    """The values as text, if all are known."""
    parts = [text for value in values if (text := text_of(value)) is not None]
    return parts if call.m.project and len(parts) == len(values) else []


@LIBRARY.function("Path PurePath join abspath realpath normpath expanduser fspath")
def _join(call: Call) -> Value | None:
    parts = _parts(call, *call.args)
    if not parts and len(call.args) > 1 and (name := _parts(call, call.args[-1])):
        return Data(dtype="text", wording=f"/{name[0]}")
    return Const(posixpath.join(*parts)) if parts else None


def path_of(m: Machine, value: Value) -> str:
    """The path of a table. Of one whose folder is not known, the file's name."""
    if isinstance(value, Table):
        return m.open_files.get(value.content.argument, "")
    if not m.project or isinstance(value, Const):
        return text_of(value) or ""
    return wording_of(value).replace("\\", "/").rpartition("/")[2]


@LIBRARY.function("append insert")
def _extend_module_path(call: Call) -> Value | None:
    if not (call.m.project and call.receiver == Imported(f"sys.path.{call.name}")):
        return None
    for folder in _parts(call, *call.args[-1:]):
        call.m.project.extend_path(call.m.file, folder)
    return NONE


@LIBRARY.method("constant", "joinpath resolve absolute expanduser as_posix")
def _extend(call: Call) -> Value | None:
    return _join(Call(call.m, call.name, call.receiver, [call.receiver, *call.args], {}))


@LIBRARY.function("getcwd cwd")
def _working_folder(call: Call) -> Value | None:
    return Const(".") if call.m.project else None


@LIBRARY.function("getenv get")
def _environment(call: Call) -> Value | None:
    """A variable's default applies, as a parameter's does."""
    return call.arg(1, "default") if call.m.project else None


@LIBRARY.function("dirname")
@LIBRARY.attribute("constant", "parent parents")
@LIBRARY.method("constant", "with_name")
def _folder(call: Call) -> Value | None:
    parts = _parts(call, call.first) if call.name == "dirname" else _parts(call, call.receiver, *call.args)
    if not parts:
        return None
    path = PurePosixPath(parts[0])
    return (
        texts(map(str, path.parents))
        if call.name == "parents"
        else Const(str(path.parent.joinpath(*parts[1:])))
    )


def _opened(call: Call, path: Value) -> Value | None:
    m, name = call.m, text_of(path)
    content = m.project.document(m.file, name) if m.project and name else None
    return None if content is None else Object("document", parts={"content": from_json(content)})


@LIBRARY.function("open")
def _open(call: Call) -> Value | None:
    if not (call.m.project and (path := path_of(call.m, call.first))):
        return None
    file = call.m.unknown_argument("the file")
    call.m.open_files[file.content.argument] = path
    return _opened(call, call.first) or file


@LIBRARY.function("reader DictReader")
def _rows(call: Call) -> Value | None:
    m = call.m
    if not (m.project and (path := path_of(m, call.first))):
        return None
    table = m.schema.table(m.here, "the file", path=path)
    row = table.copy(kind="vector") if call.name == "reader" else table.copy(is_row=True)
    return Items(many(row))


@LIBRARY.method("constant", "open read_text read_bytes")
def _open_path(call: Call) -> Value | None:
    return (_opened(call, call.receiver) or call.m.unknown_argument("the file")) if call.m.project else None


@LIBRARY.method("document", "read decode")
def _read(call: Call) -> Value:
    return call.receiver


@LIBRARY.function("load loads safe_load full_load")
@LIBRARY.method("thing", "load")
def _load(call: Call) -> Value | None:
    opened = _opened(call, call.first) or call.first
    return opened.parts["content"] if isinstance(opened, Object) and opened.kind == "document" else None


@LIBRARY.function("to_container to_object")
def _plain(call: Call) -> Value:
    return Items(call.first.content) if isinstance(call.first, Items) else call.first
