"""Teach the interpreter a project's paths, and the settings files that they lead to."""

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, cast

from codebias.linter.joining.documents import with_references
from codebias.linter.joining.paths import joined
from codebias.linter.joining.queries import plain_sql
from codebias_metrics.interpreter import (
    NONE,
    Call,
    Const,
    Either,
    Imported,
    Items,
    Library,
    Object,
    Value,
    flow_of,
    from_json,
    many,
    text_of,
    texts,
)

if TYPE_CHECKING:
    from codebias.linter.joining.project_reader import ProjectReader

LIBRARY = Library(
    also="builtins io codecs csv os sys pathlib json yaml ruamel tomllib tomli toml omegaconf",
    precedence=6,
)


def reader_of(call: Call) -> "ProjectReader":
    return cast("ProjectReader", call.m)


def _parts(*values: Value) -> list[str]:
    """The values as text, if all are known."""
    parts = [text for value in values if (text := text_of(value)) is not None]
    return parts if len(parts) == len(values) else []


@LIBRARY.function("Path PurePath join abspath realpath normpath expanduser fspath")
def _join(call: Call) -> Value | None:
    m = call.m
    if not call.args or any(flow_of(m.scalar(one)).own for one in call.args):
        return None
    if len(call.args) == 1 and (call.name != "join" or text_of(call.first) is not None):
        return call.first
    return m.spread(call.args[-1], lambda name: joined([*call.args[:-1], name]))


@LIBRARY.method("constant", "with_suffix")
def _with_suffix(call: Call) -> Value | None:
    parts = _parts(call.receiver, call.first)
    return Const(re.sub(r"\.\w*$", "", parts[0]) + parts[1]) if parts else None


@LIBRARY.function("basename")
@LIBRARY.attribute("constant", "name stem suffix")
def _last_part(call: Call) -> Value | None:
    path = text_of(call.first if call.name == "basename" else call.receiver) or ""
    is_path = "/" in path or ("." in path and not hasattr(call.receiver, "member"))
    return Const(getattr(PurePosixPath(path), call.name.removeprefix("base"))) if is_path else None


@LIBRARY.function("append insert")
def _extend_module_path(call: Call) -> Value | None:
    if call.receiver != Imported(f"sys.path.{call.name}"):
        return None
    for folder in _parts(*call.args[-1:]):
        reader_of(call).project.extend_path(call.m.file, folder)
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


def _opened(call: Call, file: Value) -> Value | None:
    """A settings file or a query that is at hand."""
    m = reader_of(call)
    if isinstance(file, Either):
        return m.spread(file, lambda one: _opened(call, one) or _handle(call, one))
    path = m.path_of(file)
    if path.lower().endswith(".sql") and (query := m.project.text_at(m.file, path)):
        return Object("document", path, {"text": Const(plain_sql(query))})
    if (content := m.project.document(m.file, path)) is None:
        return None
    is_omegaconf = isinstance(call.receiver, Imported) and call.receiver.package == "omegaconf"
    return Object(
        "document", path, {"content": from_json(with_references(content) if is_omegaconf else content)}
    )


def _handle(call: Call, file: Value) -> Value:
    handle = call.m.unknown_argument("the file")
    reader_of(call).open_files[handle.content.argument] = call.m.path_of(file)
    return handle


@LIBRARY.function("open")
def _open(call: Call) -> Value | None:
    return (_opened(call, call.first) or _handle(call, call.first)) if call.m.path_of(call.first) else None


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
    opened = _opened(call, call.receiver) or _handle(call, call.receiver)
    return opened.parts.get("text", opened) if isinstance(opened, Object) and call.name != "open" else opened


@LIBRARY.method("document", "read decode")
def _read(call: Call) -> Value:
    return call.subject.parts.get("text", call.receiver)


@LIBRARY.function("load loads safe_load full_load")
@LIBRARY.method("thing", "load")
def _load(call: Call) -> Value | None:
    if isinstance(call.first, Either) and isinstance(call.receiver, Imported):
        return call.m.spread(call.first, lambda one: call.m.call(call.receiver, [one]))
    is_open = isinstance(call.first, Object) and call.first.kind == "document"
    opened = call.first if is_open else _opened(call, call.first)
    return opened.parts.get("content") if isinstance(opened, Object) else None
