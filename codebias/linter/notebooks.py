"""Read the cells of a Jupyter notebook."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from codebias_common.errors import CodebiasError

_JSON_STRING = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?')


class Cell(NamedTuple):
    number: int
    """Among all the cells, from 1."""
    text: str
    outputs: object
    language: str
    """In lower case. A magic at the start of the text overrules it."""


def code_cells(text: str) -> Iterator[Cell]:
    try:
        notebook = json.loads(text)
        language = _language_of(notebook.get("metadata") or {})
        for number, cell in enumerate(_cells_of(notebook), start=1):
            if cell["cell_type"] == "code":
                source = re.sub(r"\r\n?", "\n", "".join(_source_of(cell)))
                yield Cell(number, source, cell.get("outputs"), language)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise CodebiasError(f"not valid JSON at {place} ({error.msg}); is it half-merged?") from error
    except RecursionError as error:
        raise CodebiasError("nested too deeply") from error
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise CodebiasError("not a Jupyter notebook: it has no list of cells with their sources") from error


def source_spans(text: str) -> dict[int, list[tuple[int, int]]]:
    """For each cell of a valid notebook, where the strings of its source stand in the JSON text."""

    def as_its_span(string: re.Match[str]) -> str:
        is_key = string[2] is not None
        return string[0] if is_key else f'{{"span": [{string.start()}, {string.end()}]}}'

    sources = map(_source_of, _cells_of(json.loads(_JSON_STRING.sub(as_its_span, text))))
    return {
        number: [tuple(part["span"]) for part in (source if isinstance(source, list) else [source])]
        for number, source in enumerate(sources, start=1)
    }


def lines_in_file(text: str) -> dict[tuple[int, int], int]:
    """For each cell and line of a valid notebook, the line of its JSON text that holds it."""
    lines: dict[tuple[int, int], int] = {}
    line, counted_to = 1, 0
    for number, spans in source_spans(text).items():
        line_in_cell = 1
        for start, end in spans:
            line, counted_to = line + text.count("\n", counted_to, start), start
            breaks = len(re.findall(r"\r\n?|\n", json.loads(text[start:end])))
            lines |= {(number, line_in_cell + offset): line for offset in range(breaks + 1)}
            line_in_cell += breaks
    return lines


def _cells_of(notebook: Any) -> list[Any]:
    return [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]


def _source_of(cell: Any) -> Any:
    return cell.get("source") or cell.get("input") or []


def _language_of(metadata: Any) -> str:
    language = (
        (metadata.get("application/vnd.databricks.v1+notebook") or {}).get("language")
        or (metadata.get("language_info") or {}).get("name")
        or (metadata.get("kernelspec") or {}).get("language")
        or "python"
    )
    return str(language).lower()
