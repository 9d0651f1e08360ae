"""The methods of strings, and regular expressions over column names."""

import re
import warnings
from contextlib import suppress

from codebias_metrics.extractors.names import normalise
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.unknown import name_marks
from codebias_metrics.interpreter.python.operators import MAX_TEXT_LENGTH, bounded, joined_text
from codebias_metrics.interpreter.state.schema import is_unknown
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.dependence import computed, flow_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, left_open
from codebias_metrics.interpreter.values.values import (
    Const,
    Data,
    Items,
    ListedName,
    Maybe,
    Object,
    Value,
    text_of,
    texts,
)

LIBRARY = Library(also="re fnmatch", usual_imports="re")
_TIDYING = "lower upper title capitalize casefold strip lstrip rstrip"
_FOLDED = (
    f"{_TIDYING} startswith endswith replace split rsplit partition removeprefix removesuffix find isdigit"
    " count index isalpha isupper islower isidentifier rpartition splitlines swapcase"
)
_FIELD = re.compile(r"\{(?P<name>\w*+)(?:\[(?P<key>\w+)\]|\.(?P<member>\w++))?[^{}]*\}")
_REPETITION = re.compile(r"[*+?{]")
# Python can't interrupt a search, so only patterns that can't backtrack far are run.
_RISKY_PATTERN = re.compile(r"\)[*+{]|\\\d")
_MAX_REPETITIONS = 4
_MAX_SEARCHED_LENGTH = 48


def search(pattern: Value | None, name: Value, *, how: str = "search", ignore_case: bool = False) -> Value:
    regex, subject = text_of(pattern), text_of(name)
    if is_unknown(subject):
        return Data(dtype="bool")
    if regex is not None and subject is not None and len(subject) <= _MAX_SEARCHED_LENGTH and _is_tame(regex):
        with suppress(re.error, RecursionError, OverflowError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Const(bool(getattr(re, how)(regex, subject, re.IGNORECASE if ignore_case else 0)))
    if subject is None:
        return computed("search", name, pattern or name, dtype="bool")
    return Data(
        NO_FLOW.marked(left_open("a regular expression that could not be followed picks the columns"))
    )


def _is_tame(regex: str) -> bool:
    plain = regex.replace("(?", "(")
    branches = [plain] if "(" in plain else plain.split("|")
    repetitions = max(len(_REPETITION.findall(branch)) for branch in branches) + max(plain.count("(") - 3, 0)
    return len(regex) <= 400 and repetitions <= _MAX_REPETITIONS and not _RISKY_PATTERN.search(regex)


@LIBRARY.function("search match fullmatch")
def _search(call: Call) -> Value | None:
    return (
        search(call.first, call.args[1], how=call.name, ignore_case=len(call.inputs) > 2)
        if call.args[1:]
        else None
    )


@LIBRARY.function("escape")
def _escape(call: Call) -> Value | None:
    return bounded(re.escape(text)) if (text := text_of(call.first)) else None


@LIBRARY.function("sub")
def _substitute(call: Call) -> Value | None:
    """Tidying a column's name leaves it the same column, and spelling does not matter."""
    return call.args[2] if isinstance(text_of(call.arg(2)), ListedName) else None


@LIBRARY.function("fnmatch fnmatchcase filter")
def _glob(call: Call) -> Value | None:
    glob = text_of(call.arg(1))
    if glob is None:
        return None
    pattern = Const(
        re.escape(glob).replace(r"\*", ".*").replace(r"\?", ".").replace("\\[", "[").replace("\\]", "]")
    )
    if call.name != "filter":
        return search(pattern, call.first, how="fullmatch")
    names = Items(call.m.elements(call.first))
    return call.m.item(
        names, Items((search(pattern, name, how="fullmatch") for name in names.possible), "mask")
    )


@LIBRARY.function("compile")
def _compile(call: Call) -> Value:
    return Object("regex", parts={"pattern": call.first, "flags": Const(len(call.inputs) > 1)})


@LIBRARY.method("regex", "search match fullmatch")
def _search_compiled(call: Call) -> Value:
    parts = call.subject.parts
    return search(parts["pattern"], call.first, how=call.name, ignore_case=parts["flags"] == Const(True))


@LIBRARY.method("constant", _FOLDED)
def fold_text(call: Call) -> Value | None:
    text = text_of(call.receiver)
    if is_unknown(text):
        return call.receiver if call.name in f"{_TIDYING} replace".split() else Data(dtype="bool")
    arguments = [
        tuple(map(text_of, value.content)) if isinstance(value, Items) else value.value
        for value in call.args
        if isinstance(value, (Const, Items))
    ]
    if text is None or len(arguments) < len(call.args):
        return None
    if call.name == "replace" and len(text) * len(str(arguments[1:2])) > 10 * MAX_TEXT_LENGTH:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        result = getattr(text, call.name)(*arguments)
        if isinstance(text, ListedName) and isinstance(result, str):
            result = ListedName(result)
        return texts(result) if isinstance(result, (list, tuple)) else bounded(result)
    return None


@LIBRARY.method("constant", "encode decode")
def _recode(call: Call) -> Value | None:
    """Plain letters are the same in the usual encodings."""
    given = call.receiver.value if isinstance(call.receiver, Const) else None
    is_usual = all(normalise(text_of(name) or "") in ("utf8", "ascii", "latin1") for name in call.inputs)
    if is_usual and isinstance(given, (str, bytes)) and given.isascii():
        return Const(given.decode() if isinstance(given, bytes) else given.encode())
    return None


@LIBRARY.method("constant", "join")
def _join(call: Call) -> Value:
    items = call.m.elements(call.first)
    call.m.spend(len(items) // 4)
    # A name that may be in the list may be in the formula.
    parts = [item.value if isinstance(item, Maybe) and not flow_of(item).own else item for item in items]
    return joined_text([piece for part in parts for piece in (call.receiver, part)][1:])


@LIBRARY.method("constant", "format")
def _format(call: Call) -> Value:
    parts: list[Value] = []
    unnumbered, text, end = iter(call.args), text_of(call.receiver) or "", 0
    for field in _FIELD.finditer(text):
        call.m.spend()
        parts.append(Const(text[end : field.start()]))
        end, name = field.end(), field["name"]
        found = (
            call.arg(int(name[:3]) if name.isdecimal() else None, name) if name else next(unnumbered, None)
        )
        if found and field["key"]:
            found = call.m.item(
                found, Const(int(field["key"][:9]) if field["key"].isdecimal() else field["key"])
            )
        elif found and field["member"]:
            found = call.m.attribute(found, field["member"])
        if found:
            parts.append(call.m.scalar(found))
    return joined_text([*parts, Const(text[end:])])


@LIBRARY.method("constant", ANY)
def _other(call: Call) -> Value:
    result = computed(call.name, call.receiver, *call.inputs)
    result.flow = result.flow.marked(*name_marks(call))
    return result


@LIBRARY.method("data", _TIDYING)
def _tidy(call: Call) -> Value:
    data = call.data
    categories = tuple(getattr(category, call.name)() for category in data.categories)
    term = (
        data.term
        if categories and categories == data.categories
        else fingerprints.named(call.name, data.term)
    )
    return Data(data.flow, term, "text", data.name, categories)


@LIBRARY.method("data", "startswith endswith isdigit contains")
def _test(call: Call) -> Value:
    return computed(call.name, call.receiver, *call.inputs, dtype="bool")
