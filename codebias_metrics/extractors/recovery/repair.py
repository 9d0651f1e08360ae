"""Parse one statement, mending the slips that models make."""

import ast
import keyword
import re
import warnings
from collections.abc import Iterator

from codebias_metrics.extractors.recovery.lines import LogicalLine
from codebias_metrics.extractors.recovery.newer_syntax import OLDEST_PYTHON, parse_newer

NOTEBOOK_COMMAND = re.compile(r"^(?:[%!]|pip3? install).*", re.MULTILINE)
UNPARSABLE_CHARACTERS = re.compile("[\0\r\f\ufeff\ud800-\udfff]")

_MAX_MENDED_LENGTH = 10_000
_MAX_TRIMMED_TOKENS = 12
_MAX_BRACKET_DEPTH = 6
_HEADER = re.compile(r"(?:def|class|if|elif|else|for|while|try|except|finally|with)\b")
_FIRST_WORD = re.compile(r"\w*")
_LAST_TOKEN = re.compile(r"(?:\w+|\"[^\"\n]*\"|'[^'\n]*'|\S)\s*\Z")
_REMOVES_COLUMNS = re.compile(
    r"drop(?!_first|_dup|na|=)|difference|delete|exclu|remove|ignore|not in|~", re.IGNORECASE
)
_LAST_OPTION = re.compile(r",\s*(?:axis|errors|inplace)\b[^()\[\]]*\Z")
_TYPOGRAPHY = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2212": "-", "\u2013": "-", "\u00d7": "*"}
    | {"\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "\u00a0": " ", "\u200b": ""}
)
_SLIPS = (
    (r"^else +if\b|^elseif\b", "elif"),
    (r"&&|\bAND\b", " and "),
    (r"\|\||\bOR\b", " or "),
    (r"([=!])==", r"\1="),
    (r"=>", ">="),
    (r"=<", "<="),
    (r" +//[^\n]*$| +then$", ""),
    (r"(?s)^((?:(?:if|elif|else|for|except)\b[^'\"]*: *)?)print\b *(?!\()(.+)", r"\1print(\2)"),
    (r"^(except +[\w.(), ]+), *(\w+):$", r"\1 as \2:"),
    (r"(?s)^(raise +[\w.]+), *(.+)", r"\1(\2)"),
    (r"<>", "!="),
    (r"(?<=\d)L\b", ""),
    (r"\\_", "_"),
    (r"\$(?=\d)|(?<=\d)%(?=\s*[:),]|\s+(?:and|or)\b)|(?<![\w.'\"])0+(?=\d)", ""),
    (r"(?<![\w.'\"])(\d+)[kK]\b", r"\g<1>000"),
    (r"(?<![\w.'\"])(?:pass|class|lambda)(?= *(?:=[^=]|[,)]))", r"\g<0>_"),
)
# What must surround a clause for it to parse alone.
_SURROUNDINGS = {
    "elif": ("if _: pass\n", ""),
    "else": ("if _: pass\n", ""),
    "except": ("try: pass\n", ""),
    "finally": ("try: pass\n", ""),
    "try": ("", "\nfinally: pass"),
}


def parse(source: str) -> ast.Module | None:
    """The same tree on every version of Python, or None if the source is valid on none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                return ast.parse(source, feature_version=OLDEST_PYTHON)
            except SyntaxError:
                return parse_newer(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def first_word(text: str) -> str:
    found = _FIRST_WORD.match(text)
    return found[0] if found else ""


def parse_clause(text: str, offset: int = 0) -> list[ast.stmt] | None:
    """Parse a statement or a header. A clause such as `else:` comes back inside a stand-in statement."""
    word = first_word(text)
    before, after = _SURROUNDINGS.get(word, ("", ""))
    if text.startswith("@"):
        after = "\ndef _(): pass"
    elif text.endswith(":"):
        before = "match _:\n " if word == "case" else before
        after = "\n case _: pass" if word == "match" else " pass" + after
    elif word == "case" and ":" in text:
        before = "match _:\n "
    module = parse(before + text + after)
    return ast.increment_lineno(module, offset - before.count("\n")).body if module else None


def mended(line: LogicalLine, *, cut_here: bool) -> Iterator[str]:
    """The line, then ever bolder guesses at what it was meant to be."""
    yield line.text
    if len(line.text) > _MAX_MENDED_LENGTH or not (line.starts_like_code or line.indent):
        return
    if cut_here:
        yield from _completed(line)
        return
    text = line.text.translate(_TYPOGRAPHY)
    for pattern, replacement in _SLIPS:
        text = re.sub(pattern, replacement, text)
    colon = ":" if _HEADER.match(text) else ""
    bare = text.removesuffix(":") if colon else text
    yield text
    yield bare + colon
    yield bare + line.open_quote + line.closers + colon
    if line.open_quote:
        yield bare.rstrip(")]}") + line.open_quote + line.closers + colon
    yield bare[:-1] + colon
    yield bare[:-1] + line.closers + bare[-1:] + colon
    yield bare.rstrip(")]}") + _closers(bare.rstrip(")]}")) + colon
    if first_word(text) in ("if", "elif", "while"):
        yield re.sub(r"(?<![=!<>])=(?!=)", "==", bare) + colon
    if signature := re.match(r"def +([^(]+)\((.*)\)", bare, re.DOTALL):
        yield _plain_signature(signature[1], signature[2])
    yield re.sub(r"(?<=[\w'\")\]])[ \t]*\n", ",\n", text)
    yield re.sub(r",\s*\.\.\.", "", text)
    yield re.sub(r"\b([A-Za-z_]\w*) (?=([A-Za-z]\w*))", _join_words, text)


def _join_words(words: re.Match[str]) -> str:
    """Turn `marital status` into one name."""
    return words[0] if any(map(keyword.iskeyword, words.groups())) else words[1] + "_"


def _completed(line: LogicalLine) -> Iterator[str]:
    """Close a statement that the token limit interrupted, giving up its last tokens one by one."""
    text = line.text
    if len(line.open_quote) == 3:
        yield text + " " + line.open_quote + line.closers
    # Half a list of columns to remove would make the rest look kept, and half a result may lack the decision.
    may_remove_more = _REMOVES_COLUMNS.search(_outside_closed_brackets(text)) and not _LAST_OPTION.search(
        text
    )
    if line.closers and (may_remove_more or text.startswith("return {")):
        return
    if line.open_quote:
        text = text[: text.rfind(line.open_quote)].removesuffix("f")
    for _ in range(_MAX_TRIMMED_TOKENS):
        text = text.rstrip()
        if not text or text == "return":
            return
        yield text + _closers(text) + (":" if _HEADER.match(text) else "")
        last = _LAST_TOKEN.search(text, max(0, len(text) - 200))
        text = text[: last.start()] if last else ""


def _outside_closed_brackets(text: str) -> str:
    """The text without its finished calls and lists, such as `OneHotEncoder(drop="first")`."""
    for _ in range(_MAX_BRACKET_DEPTH):
        text = re.sub(r"\w{0,40}[(\[{][^()\[\]{}]*[)\]}]", "", text)
    return text


def _closers(text: str) -> str:
    still_open: list[str] = []
    for bracket in re.sub(r"\"[^\"\n]*\"|'[^'\n]*'|[^()\[\]{}]", "", text):
        if bracket in "([{":
            still_open.append(")]}"["([{".index(bracket)])
        elif still_open:
            still_open.pop()
    return "".join(reversed(still_open))


def _plain_signature(name: str, parameters: str) -> str:
    spelled = [re.split("[:=]", parameter)[0].strip() for parameter in [name, *parameters.split(",")]]
    names = [re.sub(r"\W+", "_", word) for word in spelled]
    function, *rest = [
        word if word.isidentifier() and not keyword.iskeyword(word) else f"_{word}" for word in names
    ]
    return f"def {function}({', '.join(rest)}):"
