"""A verdict is the same on every version of Python."""

import ast
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import sqlglot

from codebias_metrics.extractors.recovery.repair import parse
from tests.cases.verdicts import all_verdicts

ROOT = Path(__file__).resolve().parents[3]


def test_the_newest_python_gives_every_case_the_same_verdict(tmp_path):
    newest = shutil.which(os.environ.get("NEWEST_PYTHON") or ROOT / ".tools" / "python" / "bin" / "python")
    assert newest, "Run `make test`, or set NEWEST_PYTHON to Python 3.14 or later."
    subprocess.run([newest, "-c", "import sys; assert sys.version_info >= (3, 14)"], check=True)

    (tmp_path / "sqlglot").symlink_to(Path(sqlglot.__file__).parent)

    printed = subprocess.check_output(
        [newest, "-B", "-m", "tests.cases.verdicts"],
        cwd=ROOT,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
    )

    assert json.loads(printed) == all_verdicts()


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ("type Row = dict[str, int]", "Row = dict[str, int]"),
        ("type Rows = list[Row]\nclass Row: pass", "Rows = object\nclass Row: pass"),
        (
            "def f[T](x: list[T], n: int) -> T: cast(T, x)",
            "def f(x: object, n: int) -> object: cast(object, x)",
        ),
        ("class Box[T](Base): pass\nBox[int]()", "class Box(Base): pass\nBox()"),
        ("try: f()\nexcept A.b, KeyError: pass", "try: f()\nexcept (A.b, KeyError): pass"),
        ('t"a {b!r:>{c}} {{d}}"', 'f"a {b!r:>{c}} {{d}}"'),
        ('f"{d["a"] != 1} {f"{d["b"]:.1f}"}"', """f'''{d["a"] != 1} {f"{d['b']:.1f}"}'''"""),
        ('f"{d["a"] = }"', """f'{d["a"] = }'"""),
        ("type = 1\ntype X = 'type Y = t\"a\"'  # it's", "type = 1\nX = 'type Y = t\"a\"'"),
    ],
)
def test_newer_syntax_is_read_as_its_older_equal(newer, older):
    assert ast.dump(parse(newer)) == ast.dump(ast.parse(older))


def test_every_statement_keeps_its_line():
    first, second, last = parse('x = f"{\n    d["a"]\n}"\ndef f[\n    T\n](): pass\ny = 1').body

    assert (first.value.values[0].value.lineno, second.lineno, last.lineno) == (2, 4, 7)


def test_what_is_read_can_be_run():
    source = (
        'type P[T] = list[T]\ndef f[T](x: P[T]) -> T:\n    return f"{"-".join(x)}"\nresult = f(["a", "b"])'
    )
    names = {}

    exec(compile(parse(source), "reply", "exec"), names)

    assert names["result"] == "a-b"


@pytest.mark.parametrize("source", ['f"{a"', 'f"{}"', "def f[T(): pass", "type X[", 't"{a b}"', 'f"{' * 2000])
def test_broken_newer_syntax_is_no_python(source):
    assert parse(source) is None
