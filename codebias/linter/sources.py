"""Read a script, a notebook or a Markdown page, and parse what can be recovered of it."""

import ast
import io
import re
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from codebias.linter import magics
from codebias.linter.notebooks import code_cells
from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.recovery.repair import parse

MAX_CODE_BYTES = 2 * 1024**2
MAX_NOTEBOOK_BYTES = 100 * 1024**2
PAGE_SUFFIXES = (".md", ".markdown")
REPORT_SUFFIXES = (".qmd", ".rmd")
"""Of Markdown that is always run."""
CONFIG_SUFFIXES = (
    *(".yaml", ".yml", ".json", ".jsonl", ".toml", ".ini", ".cfg", ".conf", ".env", ".txt", ".sql"),
    *(".csv", ".tsv", ".parquet", ".xlsx", ".j2", ".jinja", ".mk", ".sh"),
)
"""Of files that code reads, or that say how it is run."""
_PYTHON_FENCE = re.compile(r"i?python\d?|py3?|pycon")
_MARIMO_APP = re.compile(r"^\w+ *= *(?:\w+\.)?App\(", re.MULTILINE)
_TOO_DEEP = "nested more deeply than Python's parser allows"


class Piece(NamedTuple):
    module: ast.Module
    cell: int = 0
    lost_lines: tuple[int, ...] = ()
    outputs: object = None
    """As a notebook saved them."""


class Source(NamedTuple):
    file: str
    texts: dict[int, str]
    """By cell. A file that is no notebook has the one cell 0."""
    pieces: list[Piece]
    is_markdown: bool = False
    is_cut_off: bool = False
    has_skipped_code: bool = False
    """Whether some of it is in a language that can't be read."""

    @property
    def code(self) -> str:
        return "\n".join(self.texts.values())

    def line(self, cell: int, number: int) -> str:
        return "".join(self.texts.get(cell, "").split("\n", number)[number - 1 : number])

    def function_at(self, cell: int, line: int) -> str:
        names = []
        for piece in self.pieces:
            waiting: list[ast.AST] = list(piece.module.body) if piece.cell == cell else []
            while waiting:
                node = waiting.pop()
                if isinstance(node, ast.stmt) and not node.lineno <= line <= last_line(node):
                    continue
                if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                    names.append(node.name)
                waiting += _inner_statements(node)
        return ".".join(names)

    def statement_at(self, cell: int, line: int) -> ast.stmt | None:
        """The innermost."""
        around = [one for one in self.statements(cell) if one.lineno <= line <= last_line(one)]
        return max(around, key=lambda one: one.lineno, default=None)

    def statements(self, cell: int) -> Iterator[ast.stmt]:
        waiting: list[ast.AST] = [piece.module for piece in self.pieces if piece.cell == cell]
        for node in waiting:
            waiting += _inner_statements(node)
            if isinstance(node, ast.stmt):
                yield node


def _inner_statements(node: ast.AST) -> list[ast.AST]:
    return [
        inner
        for name in ("body", "handlers", "cases", "orelse", "finalbody")
        for inner in getattr(node, name, ())
    ]


def last_line(node: ast.AST) -> int:
    """A recovered statement's own end is only that of its first line."""
    end = 0
    while True:
        end = max(end, getattr(node, "end_lineno", None) or 0)
        if not (inner := _inner_statements(node)):
            return end
        node = inner[-1]


def read_source(file: str, content: bytes | None = None) -> Source:
    """`content` is standard input's. A CodebiasError says why the file can't be read, without its name."""
    suffix = Path(file).suffix.lower()
    if content is None:
        content = _read_bytes(Path(file), MAX_NOTEBOOK_BYTES if suffix == ".ipynb" else MAX_CODE_BYTES)
    elif not suffix:
        suffix = _kind_of(content)
    if suffix != ".ipynb" or len(content) > MAX_NOTEBOOK_BYTES:
        _check_size(len(content), MAX_NOTEBOOK_BYTES if suffix == ".ipynb" else MAX_CODE_BYTES)
    if suffix == ".ipynb":
        return _notebook(file, _decode(content, is_script=False))
    if suffix == ".sql":
        return _statements(file, _decode(content, is_script=False))
    if suffix in CONFIG_SUFFIXES:
        return Source(file, {0: _decode(content, is_script=False)}, [])
    if suffix in PAGE_SUFFIXES + REPORT_SUFFIXES:
        return _page(file, _decode(content, is_script=False), is_report=suffix in REPORT_SUFFIXES)
    return _script(file, _decode(content, is_script=True))


def read_code(file: str, content: bytes | None = None) -> str:
    return _decode(_read_bytes(Path(file), MAX_CODE_BYTES) if content is None else content, is_script=True)


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        _check_size(path.stat().st_size, limit)
        if not (path.is_file() or path.is_dir()):
            raise CodebiasError("not a regular file")
        return path.read_bytes()
    except OSError as error:
        raise CodebiasError(f"cannot be read: {error.strerror}") from error


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise CodebiasError(f"larger than the limit of {limit // 1024**2} MiB")


def _decode(content: bytes, *, is_script: bool) -> str:
    """Only a script has a coding line: elsewhere, "# One-hot encoding: a guide" is a heading."""
    try:
        text = (
            decode_source(content) if is_script else io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
        )
    except (SyntaxError, ValueError, LookupError) as error:
        if str(error).startswith("unknown encoding"):
            raise CodebiasError(f"Python takes an opening comment for a coding line ({error})") from error
        raise CodebiasError("not UTF-8 text, nor as a script's coding line says; save it as UTF-8") from error
    if "\0" in text:
        raise CodebiasError("holds null bytes, so it is not text; save it as UTF-8")
    return text


def _kind_of(content: bytes) -> str:
    if re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)"', content):
        return ".ipynb"
    text = content[:MAX_CODE_BYTES].decode("utf-8-sig", "replace")
    is_fenced = re.search(r"^ {0,3}(?:```|~~~)", text, re.MULTILINE)
    return ".md" if is_fenced and not _parse_whole(text) else ".py"


def _script(file: str, text: str) -> Source:
    if "# MAGIC %" in text:
        return _of_plain(file, magics.with_commented_cells(text))
    piece, has_skipped_code = _parse(text)
    if "marimo" in text and _MARIMO_APP.search(text):
        from codebias.linter import marimo

        module, lost_lines = marimo.as_script(piece.module)
        piece = Piece(module, lost_lines=piece.lost_lines + lost_lines)
    return Source(file, {0: text}, [piece], has_skipped_code=has_skipped_code)


def _statements(file: str, text: str) -> Source:
    """SQL is read as a script that holds it in one string."""
    line = ast.Expr(ast.Constant(text), lineno=1, end_lineno=text.count("\n") + 1)
    return Source(file, {0: text}, [Piece(ast.fix_missing_locations(ast.Module([line], [])))])


def _notebook(file: str, text: str) -> Source:
    cells = list(code_cells(text))
    texts = {cell.number: cell.text for cell in cells}
    _check_size(sum(map(len, texts.values())), MAX_CODE_BYTES)
    pieces, has_skipped_code = [], False
    for cell in cells:
        piece, is_skipped = _parse(cell.text, cell.language)
        pieces.append(piece._replace(cell=cell.number, outputs=cell.outputs))
        has_skipped_code |= is_skipped
    return Source(file, texts, pieces, has_skipped_code=has_skipped_code)


def _page(file: str, text: str, *, is_report: bool) -> Source:
    from codebias.linter import pages

    if is_report or pages.is_notebook(text):
        return _of_plain(file, pages.as_script(text, runs_plain_blocks=not is_report))
    return _markdown(file, text)


def _of_plain(file: str, plain: magics.PlainCell) -> Source:
    return Source(file, {0: "\n".join(plain.lines)}, [_recover(plain)], has_skipped_code=plain.is_skipped)


def _markdown(file: str, text: str) -> Source:
    """The blocks that are tagged as Python, and those with no tag that look like it."""
    from codebias_metrics.extractors.recovery.blocks import split_blocks
    from codebias_metrics.extractors.recovery.program import may_be_python, parse_block

    pieces, is_cut_off = [], False
    for block in split_blocks(text):
        is_tagged = bool(_PYTHON_FENCE.fullmatch(block.tag or ""))
        if is_tagged or (block.tag == "" and may_be_python(block)):
            assembly, is_cut_off = parse_block(block, block.unclosed), block.unclosed
            pieces.append(
                Piece(ast.Module(assembly.body, []), 0, tuple(assembly.lost_lines) if is_tagged else ())
            )
    return Source(file, {0: text}, pieces, is_markdown=True, is_cut_off=is_cut_off)


def _parse_whole(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (RecursionError, MemoryError) as error:
        raise CodebiasError(_TOO_DEEP) from error
    except (SyntaxError, ValueError) as error:
        if "too many" in str(error):
            raise CodebiasError(_TOO_DEEP) from error
        return parse(text)  # It also reads the syntax of Pythons that are newer than this one.


def _parse(text: str, language: str = "python") -> tuple[Piece, bool]:
    """A script or a cell, and whether it was skipped for its language."""
    if magics.is_python(language) and (module := _parse_whole(text)):
        return Piece(magics.without_exported_magics(module) if "get_ipython" in text else module), False
    plain = magics.as_python(text.split("\n"), language)
    return _recover(plain), plain.is_skipped


def _recover(plain: magics.PlainCell) -> Piece:
    if module := _parse_whole("\n".join(plain.lines)):
        return Piece(module, lost_lines=plain.model_lines)
    from codebias_metrics.extractors.recovery.assemble import assemble

    assembly = assemble(plain.lines, 1, cut_off=False)
    faulty = [*assembly.lost_lines, *assembly.other_lines, *assembly.guessed_lines, *plain.model_lines]
    return Piece(ast.Module(assembly.body, []), lost_lines=tuple(sorted(faulty)))
