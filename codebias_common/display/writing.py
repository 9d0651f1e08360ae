"""Sections as text, Markdown, CSV or LaTeX. For a page, the leaderboard has sections.html.jinja."""

import html
import io
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from codebias_common.display.sections import Section, Table
from codebias_common.display.words import to_csv
from codebias_common.text import printable

_WIDTH = 110
_ROWS_A_PAGE = 36
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]|#~$]")
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "×": r"$\times$"},  # noqa: RUF001
    # After a row's \\, either would be read as its option.
    **{"[": "{[}", "]": "{]}", "*": "{*}"},
}


def as_text(sections: Iterable[Section]) -> str:
    blocks = []
    for section in sections:
        blocks += [printable(section.title), *map(_wrapped, section.paragraphs)]
        for table in section.tables:
            if table.title != section.title:
                blocks.append(printable(table.title))
            blocks += [table_as_text(table), _wrapped(table.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def table_as_text(table: Table) -> str:
    from rich import box, console
    from rich import table as rich_table

    drawn = rich_table.Table(box=box.MARKDOWN)
    for index, header in enumerate(table.columns):
        drawn.add_column(printable(header), justify="left" if index < table.text_columns else "right")
    for row in table.rows:
        drawn.add_row(*(printable(str(cell)) for cell in row))
    output = io.StringIO()
    options = {"markup": False, "emoji": False, "highlight": False, "color_system": None}
    console.Console(file=output, width=10_000, **options).print(drawn)  # type: ignore[arg-type]
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines() if line.strip())


def as_markdown(sections: Iterable[Section]) -> str:
    """For a model card, so the notices are part of it."""
    blocks = []
    for section in sections:
        blocks += [f"## {_markdown(section.title)}", *map(_markdown, section.paragraphs)]
        for table in section.tables:
            if table.title not in ("", section.title):
                blocks.append(f"### {_markdown(table.title)}")
            blocks += [_markdown_table(table), _markdown(table.note)]
        blocks.append("\n".join(f"- Warning: {_markdown(notice)}" for notice in section.notices))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown_table(table: Table) -> str:
    rule = ["---" if index < table.text_columns else "---:" for index in range(len(table.columns))]
    header, *rows = ([_markdown(str(cell)) for cell in row] for row in (table.columns, *table.rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def _markdown(text: str) -> str:
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", html.escape(printable(text), quote=False))


def as_records(sections: Iterable[Section]) -> list[dict[str, Any]]:
    """One table of all the records, with columns that name each one's own."""
    return [
        {"section": section.title, "table": table.title, **record}
        for section in sections
        for table in section.tables
        for record in table.csv_records()
    ]


def as_csv(sections: Iterable[Section]) -> str:
    return to_csv(as_records(sections))


def as_latex(sections: Iterable[Section]) -> str:
    """A fragment that needs the booktabs and graphicx packages."""
    blocks = [r"% Needs \usepackage{booktabs,graphicx}"]
    labels: Counter[str] = Counter()
    for section in sections:
        if section.paragraphs:
            blocks.append(
                rf"\paragraph{{{_latex(section.title)}.}} " + " ".join(map(_latex, section.paragraphs))
            )
        for table in section.tables:
            title = ": ".join(dict.fromkeys([section.title, table.title]))
            label = "-".join(["tab:codebias", *re.findall(r"[a-z0-9]+", (table.title or title).lower())])
            labels[label] += 1
            blocks += _latex_pages(table, title, f"{label}-{labels[label]}" if labels[label] > 1 else label)
    return "\n\n".join(blocks) + "\n"


def _latex_pages(table: Table, title: str, label: str) -> Iterator[str]:
    """A float can't break, so rows past the foot of its page would be lost."""
    for start in range(0, len(table.rows), _ROWS_A_PAGE):
        caption = f"{title}, continued." if start else f"{title}. {table.note}".strip()
        page = replace(table, rows=table.rows[start : start + _ROWS_A_PAGE])
        yield "\n".join(_latex_table(page, caption, "" if start else label))
    if len(table.rows) > _ROWS_A_PAGE:
        # LaTeX holds back only so many floats.
        yield r"\clearpage"


def _latex_table(table: Table, caption: str, label: str) -> Iterator[str]:
    def line(cells: Iterable[object]) -> str:
        return " & ".join(re.sub(r"(?<![\w-])-(?=\d)", "$-$", _latex(str(cell))) for cell in cells) + r" \\"

    alignment = "l" * table.text_columns + "r" * (len(table.columns) - table.text_columns)
    yield from (r"\begin{table}[htbp]", r"\centering", rf"\caption{{{_latex(caption)}}}")
    if label:
        yield rf"\label{{{label}}}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield from (rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line(table.columns), r"\midrule")
    yield from map(line, table.rows)
    yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}")


def _latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in printable(text))
    return re.sub(r'"([^"]*)"', r"``\1''", escaped)


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False, break_long_words=False)
