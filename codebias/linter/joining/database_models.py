"""Note the inputs of the models that a database trains or asks.

Such a statement counts wherever it is written, since any client or operator may be the one to send it.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from codebias.linter.joining.queries import plain_sql
from codebias.linter.sources import Source
from codebias.linter.sql_models import ModelStatement, has_model_statement, model_statements
from codebias_metrics.interpreter import Data, Imported, Value, note_features, text_of, to_table

if TYPE_CHECKING:
    from codebias.linter.joining.project_reader import ProjectReader

_GAP = re.compile(r"\{\{(?!\s*(?:ref|source)\().*?\}\}|\$?\{\w*\}|%s|%\(\w+\)s")


class DatabaseModels:
    def __init__(self, m: "ProjectReader", source: Source) -> None:
        self._m, self._source = m, source
        self.are_written = has_model_statement(source.code)
        self._passed: dict[str, None] = {}

    def note_passed(self, values: Iterable[Value]) -> None:
        """A call shows a statement with its gaps filled."""
        texts = filter(None, map(text_of, values))
        self._passed |= dict.fromkeys(text for text in texts if has_model_statement(text))

    def note_features(self) -> None:
        m = self._m
        for piece in self._source.pieces if self.are_written else ():
            for line, written in _texts(piece.module, has_docstrings=not self._source.file.endswith(".sql")):
                if not has_model_statement(written):
                    continue
                parts = [part.strip() for part in _GAP.split(written)]
                filled = [text for text in self._passed if all(part in text for part in parts)]
                for text in filled or [written]:
                    for statement in model_statements(_GAP.sub("_", text)):
                        m.file, m.cell, m.line = self._source.file, piece.cell, line + statement.lines_before
                        self._note(statement)

    def _note(self, statement: ModelStatement) -> None:
        m = self._m
        if not statement.trains and self._is_trained_here(statement.model):
            return
        rows = m.call(Imported("pandas.read_sql"), [Data(dtype="text", wording=plain_sql(statement.query))])
        table, labels = to_table(m, rows), {label.lower() for label in statement.labels}
        features = table.having(one for one in table.columns if (one.name or "").lower() not in labels)
        note_features(m, features, "CREATE MODEL" if statement.trains else "predict")

    def _is_trained_here(self, model: str) -> bool:
        """If so, it takes the columns that it was trained on, and the others only pass through."""
        around = self._m.project.around()
        texts = filter(has_model_statement, map(around.text, [*around.code, *around.queries]))
        statements = (
            one for text in (self._source.code, *texts, *self._passed) for one in model_statements(text)
        )
        return any(one.trains and one.model == model for one in statements)


def _texts(module: ast.Module, *, has_docstrings: bool) -> Iterator[tuple[int, str]]:
    """Each with its first line, and with `{}` where the code fills something in."""
    waiting: list[ast.AST] = [module]
    for node in waiting:
        if isinstance(node, ast.expr) and (text := _template(node)) != "{}":
            yield node.lineno, text
        elif not (has_docstrings and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            waiting += ast.iter_child_nodes(node)


def _template(node: ast.expr) -> str:
    match node:
        case ast.Constant(value=str() as text):
            return text
        case ast.JoinedStr():
            return "".join(map(_template, node.values))
        case ast.BinOp(op=ast.Add()):
            return _template(node.left) + _template(node.right)
    return "{}"
