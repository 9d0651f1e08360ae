"""Teach the interpreter a service's records: pydantic's models, a form's fields, a collection's documents."""

import re

from codebias_metrics.interpreter import (
    CALLER,
    NO_FLOW,
    Call,
    Const,
    Data,
    Entries,
    Instance,
    Items,
    Library,
    Object,
    Table,
    Value,
    many,
    text_of,
    texts,
)

LIBRARY = Library(also="builtins streamlit flask fastapi starlette django rest_framework", precedence=6)
_WIDGETS = "number_input slider selectbox radio checkbox toggle select_slider text_input date_input"
_OF_THE_PROTOCOL = frozenset({"status", "status_code", "headers", "request", "name", "mimetype"})
_MOST_WORDS = 4
_ASKS = re.compile(r"^(?:please |enter |select |choose |your |the |what is )+", re.IGNORECASE)


@LIBRARY.method("instance", "dict model_dump json model_dump_json")
def _dump(call: Call) -> Value | None:
    m, record = call.m, call.receiver
    if not isinstance(record, Instance):
        return None
    fields = record.scope.bound()
    for option, keeps in (("include", True), ("exclude", False)):
        if given := call.arg(None, option):
            names = set(map(text_of, m.elements(given)))
            if None not in names:
                fields = {name: value for name, value in fields.items() if (name in names) is keeps}
    if call.flag("by_alias"):
        fields = {alias_of(record.of.find(name)) or name: value for name, value in fields.items()}
    return Entries(dict(fields.items()))


def alias_of(described: Value | None) -> str | None:
    """The name under which a field is known to the outside, if `Field` gives one."""
    return text_of(described.parts.get("alias")) if isinstance(described, Object) else None


@LIBRARY.method("instance", "model_copy")
def _copy(call: Call) -> Value:
    changes = call.arg(None, "update")
    given = changes.content.items() if isinstance(changes, Entries) else ()
    return call.m.call_method(call.receiver, "_replace", [], {str(name): value for name, value in given})


@LIBRARY.function("input")
def _typed(call: Call) -> Value | None:
    label = (text_of(call.first) or "").partition("(")[0].strip(" :?")
    is_sensitive = any(map(call.m.schema.names.spelled, re.findall(r"\w+", label)))
    name = _ASKS.sub("", label)
    return Data(NO_FLOW.marked(CALLER), dtype="text", name=name) if name and not is_sensitive else None


@LIBRARY.function(_WIDGETS)
@LIBRARY.method("table data thing", _WIDGETS)
def _widget(call: Call) -> Value | None:
    """What is typed into a form is one value, which its label names."""
    label = text_of(call.arg(0, "label")) or ""
    name = _ASKS.sub("", label.partition("(")[0]).strip(" :?")
    if not (name or call.name.endswith(("_input", "box", "slider"))):
        return None
    is_short = name and len(name.split()) <= _MOST_WORDS
    known = call.m.schema.lookup(name, call.m.here, "is asked for") if is_short else None
    return known or Data(NO_FLOW.marked(CALLER), name=name or None)


@LIBRARY.method("table data thing", "find")
def _documents(call: Call) -> Value | None:
    """Of a collection in MongoDB. A text's `find` takes a text, and a projection is not followed."""
    query, projection = call.arg(0, "filter"), call.arg(1, "projection")
    kept = projection.content.values() if isinstance(projection, Entries) else [projection or Const(0)]
    if (query and not isinstance(query, Entries)) or any(one != Const(0) for one in kept):
        return None
    table: Value = call.m.schema.table(call.m.here, "the collection")
    if isinstance(projection, Entries):
        table = call.m.call_method(table, "drop", [], {"columns": texts(map(str, projection.content))})
    return Items(many(table.copy(is_row=True))) if isinstance(table, Table) else None


@LIBRARY.function("render_template render jsonify JSONResponse JsonResponse Response make_response")
@LIBRARY.method("thing", "TemplateResponse")
def _response(call: Call) -> Value:
    """It shows its fields as they are, so an input that stands beside the answer is no part of it."""
    shown = [value for value in call.args if not (isinstance(value, Const) or call.m.is_opaque(value))]
    fields = {name: value for name, value in call.kwargs.items() if name not in _OF_THE_PROTOCOL}
    whole = next(iter(shown), None) or call.arg(None, "content", "context", "data")
    return whole or (Entries(dict(fields.items())) if fields else call.first)
