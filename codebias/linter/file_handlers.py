"""Teach the interpreter a project's paths, and the settings files that they lead to."""

import posixpath
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, cast

from codebias_metrics.interpreter import (
    NONE,
    Call,
    Const,
    Data,
    Imported,
    Items,
    Library,
    Object,
    Value,
    from_json,
    many,
    text_of,
    texts,
)

if TYPE_CHECKING:
    from codebias.linter.reader import Reader

LIBRARY = Library(
    also="builtins io codecs csv os sys pathlib json yaml ruamel tomllib tomli toml omegaconf",
    precedence=6,
)


def _reader(call: Call) -> "Reader":
    return cast("Reader", call.m)


def _parts(*values: Value) -> list[str]:
    """The values as text, if all are known."""
    parts = [text for value in values if (text := text_of(value)) is not None]
    return parts if len(parts) == len(values) else []


@LIBRARY.function("Path PurePath join abspath realpath normpath expanduser fspath")
def _join(call: Call) -> Value | None:
    parts = _parts(*call.args)
    if not parts and len(call.args) > 1 and (name := _parts(call.args[-1])):
        return Data(dtype="text", wording=f"/{name[0]}")
    return Const(posixpath.join(*parts)) if parts else None


@LIBRARY.function("append insert")
def _extend_module_path(call: Call) -> Value | None:
    if call.receiver != Imported(f"sys.path.{call.name}"):
        return None
    for folder in _parts(*call.args[-1:]):
        _reader(call).project.extend_path(call.m.file, folder)
    return NONE


@LIBRARY.method("constant", "joinpath resolve absolute expanduser as_posix")
def _extend(call: Call) -> Value | None:
    return _join(Call(call.m, call.name, call.receiver, [call.receiver, *call.args], {}))


@LIBRARY.function("getcwd cwd")
def _working_folder(call: Call) -> Value | None:
    return Const(".")


@LIBRARY.function("getenv get")
def _environment(call: Call) -> Value | None:
    """A variable's default applies, as a parameter's does."""
    return call.arg(1, "default")


@LIBRARY.function("dirname")
@LIBRARY.attribute("constant", "parent parents")
@LIBRARY.method("constant", "with_name")
def _folder(call: Call) -> Value | None:
    parts = _parts(call.first) if call.name == "dirname" else _parts(call.receiver, *call.args)
    if not parts:
        return None
    path = PurePosixPath(parts[0])
    return (
        texts(map(str, path.parents))
        if call.name == "parents"
        else Const(str(path.parent.joinpath(*parts[1:])))
    )


def _opened(call: Call, path: Value) -> Value | None:
    m, name = _reader(call), text_of(path)
    content = m.project.document(m.file, name) if name else None
    return None if content is None else Object("document", parts={"content": from_json(content)})


@LIBRARY.function("open")
def _open(call: Call) -> Value | None:
    if not (path := call.m.path_of(call.first)):
        return None
    file = call.m.unknown_argument("the file")
    _reader(call).open_files[file.content.argument] = path
    return _opened(call, call.first) or file


@LIBRARY.function("reader DictReader")
def _rows(call: Call) -> Value | None:
    m = call.m
    if not (path := m.path_of(call.first)):
        return None
    table = m.schema.table(m.here, "the file", path=path)
    row = table.copy(kind="vector") if call.name == "reader" else table.copy(is_row=True)
    return Items(many(row))


@LIBRARY.method("constant", "open read_text read_bytes")
def _open_path(call: Call) -> Value | None:
    return _opened(call, call.receiver) or call.m.unknown_argument("the file")


@LIBRARY.method("document", "read decode")
def _read(call: Call) -> Value:
    return call.receiver


@LIBRARY.function("load loads safe_load full_load")
@LIBRARY.method("thing", "load")
def _load(call: Call) -> Value | None:
    opened = _opened(call, call.first) or call.first
    return opened.parts["content"] if isinstance(opened, Object) and opened.kind == "document" else None
