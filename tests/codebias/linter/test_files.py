"""Files as people save them, and files that can't be read."""

import json

import pytest

from codebias.linter import reader, sources

TRAINS = 'df = pd.read_csv("absent.csv")\n# café\nSVC().fit(df[["sex"]], df.y)\n'
DROPS = 'df = pd.read_csv("people.csv")\nSVC().fit(df.drop(columns="y"), df.y)\n'


def notebook(*cells):
    records = [
        {"cell_type": "code", "source": cell} if not isinstance(cell, dict) else cell for cell in cells
    ]
    return json.dumps({"cells": records, "metadata": {}, "nbformat": 4}).encode()


def places(report):
    return [(one["attribute"], one["cell"], one["line"]) for one in report["findings"]]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (TRAINS.encode("utf-8-sig"), 3),
        (TRAINS.replace("\n", "\r\n").encode(), 3),
        (TRAINS.replace("\n", "\r").encode(), 3),
        (f"# coding: latin-1\n{TRAINS}".encode("latin-1"), 4),
        (f"# \u2028 \x0c\n{TRAINS}".encode(), 4),
    ],
)
def test_encodings_and_line_ends(folder, content, line):
    folder.write("a.py", content)
    assert places(folder.report("a.py")) == [("sex", None, line)]


@pytest.mark.parametrize("heading", ["# One-hot encoding: a guide", "# Hard coding: ascii or not"])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_heading_is_no_coding_line(folder, heading, encoding, line_end):
    page = f"{heading}\n```python\n{TRAINS}```\n".replace("\n", line_end).encode(encoding)
    folder.write("a.md", page)
    assert places(folder.report("a.md")) == places(folder.report("-", stdin=page)) == [("sex", None, 5)]


def test_a_comment_that_python_takes_for_a_coding_line_is_named(folder):
    folder.write("a.py", f"# Label encoding: gender\n{TRAINS}")
    assert "for a coding line (unknown encoding: gender)" in folder.run("a.py").stdout


@pytest.mark.parametrize(
    "table",
    [
        b"gender,y\nF,1\n",
        b"\xef\xbb\xbfgender,y\r\nF,1\r\n",
        b"gender;y\nF;1\n",
        b"gender\ty\nF\t1\n",
        b'"Gender", "y"\nF, 1\n',
        b"Applicants in May\n\ngender,income,y\nF,3,1\nM,4,0\n",
    ],
)
def test_a_local_header_as_people_save_it(folder, table):
    folder.write("people.csv", table)
    folder.write("a.py", DROPS)
    assert folder.verdict("a.py") == {"sex"}


def test_a_local_parquet_file(folder):
    import pandas as pd

    pd.DataFrame({"race": ["a"], "y": [1]}).to_parquet(folder.root / "people.parquet")
    folder.write("a.py", DROPS.replace("csv", "parquet"))
    assert folder.verdict("a.py") == {"race"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 9\n", "Git LFS"),
        (b"39,13,1\n50,9,0\n", "holds numbers"),
    ],
)
def test_a_table_with_no_header_is_never_clean(folder, table, cause):
    folder.write("people.csv", table)
    folder.write("a.py", DROPS)
    result = folder.run("a.py")
    assert (result.exit_code, cause in result.stdout, "--columns" in result.stdout) == (1, True, True)


def test_magics_are_skipped_and_a_variable_named_like_one_is_not(folder):
    cells = [
        {"cell_type": "markdown", "source": "SVC().fit(df[['race']], y)"},
        "pip install pandas",
        "%%bash\nrm -r age",
        '%matplotlib inline\n!ls \\\n  -l\nfiles = !ls\ndf.head?\ndf = pd.read_csv("absent.csv")',
        'print(1)\ntime = df["age"]',
        "%%time\nif True:\n    %time SVC().fit(time, df.y)",
    ]
    folder.write("a.ipynb", notebook(*cells))
    report = folder.report("a.ipynb")
    assert (places(report), report["undetermined"]) == ([("age", 5, 2)], [])
    assert "a.ipynb:cell 5:2: error" in folder.run("a.ipynb").stdout


def test_a_cells_source_may_be_a_text_or_a_list(folder):
    reports = []
    for source in (TRAINS, TRAINS.splitlines(keepends=True)):
        folder.write("a.ipynb", notebook(source))
        reports.append(folder.report("a.ipynb"))
    assert reports[0] == reports[1]
    assert places(reports[0]) == [("sex", 1, 3)]


def shown(**data):
    return {"output_type": "execute_result", "data": {f"text/{kind}": text for kind, text in data.items()}}


def page(*names):
    head = "".join(f"<th>{name}</th>" for name in ("", *names))
    return f"<table><thead><tr>{head}</tr></thead><tbody><tr><th>0</th></tr></tbody></table>"


INFO = "Data columns (total 2 columns):\n 0   Sex  9 non-null  object\n 1   y    9 non-null  int64\n"


@pytest.mark.parametrize(
    ("code", "output", "verdict"),
    [
        ("df.head()", shown(html=page("Sex", "y")), {"sex"}),
        ("df.head()", shown(html=page("income", "y")), set()),
        ("df.head()", shown(html=page("Sex", "...", "y")), {"sex", "unknown-columns"}),
        ("df.describe()", shown(html=page("Age", "y")), {"age", "unknown-columns"}),
        ("df.columns", shown(plain="Index(['race', 'y'], dtype='object')"), {"race"}),
        ("df.isna().sum()", shown(plain="Age    3\ny      0\ndtype: int64"), {"age"}),
        ("df.info()", {"output_type": "stream", "text": INFO}, {"sex"}),
        ("other.head()", shown(html=page("Sex", "y")), {"unknown-columns"}),
        ('df = df[["y", "income"]]\ndf.head()', shown(html=page("y", "income")), set()),
        ("df.head()", "not an output", {"unknown-columns"}),
    ],
)
def test_saved_outputs_show_the_columns(folder, code, output, verdict):
    read, fit = DROPS.splitlines()
    folder.write("a.ipynb", notebook(read, {"cell_type": "code", "source": code, "outputs": [output]}, fit))
    assert folder.verdict("a.ipynb") == verdict


def test_markdown_and_standard_input(folder):
    text = f"# Notes\n\n```sh\npip install x\n```\n\n```python\n{TRAINS}```\n"
    folder.write("a.md", text)
    assert places(folder.report("a.md")) == places(folder.report("-", stdin=text)) == [("sex", None, 10)]
    assert places(folder.report("-", stdin=TRAINS)) == [("sex", None, 3)]
    assert places(folder.report("-", stdin=notebook(TRAINS))) == [("sex", 1, 3)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.py", TRAINS.encode("utf-16"), "UTF-8"),
        ("bad.py", b"#" * (sources.MAX_CODE_BYTES + 1), "limit of 2 MiB"),
        ("bad.py", b"x = " + b"(" * 500 + b")" * 500, "nested"),
        ("bad.py", b"x = " + b"-" * 100_000 + b"1", "nested"),
        ("bad.ipynb", b'{"cells": [\n<<<<<<< HEAD', "line 2"),
        ("bad.ipynb", b"[1]", "not a Jupyter notebook"),
        ("bad.ipynb", b"[" * 100_000, "nested"),
    ],
    ids=range(7),
)
def test_an_unreadable_file_costs_only_itself(folder, name, content, cause):
    folder.write(name, content)
    folder.write("good.py", TRAINS)
    report = folder.report()
    [fault] = report["undetermined"]
    assert (fault["path"], fault["rule"], cause in fault["message"]) == (name, "unreadable-file", True)
    assert places(report) == [("sex", None, 3)]


@pytest.mark.parametrize(("limit", "value"), [("STEPS_A_PART", 2_000), ("SECONDS_A_FILE", -1)])
def test_code_past_the_budget_is_undetermined(folder, monkeypatch, limit, value):
    monkeypatch.setattr(reader, limit, value)
    calls = "".join(f"def f{n}(x):\n    return f{n + 1}(x) + f{n + 1}(x)\n" for n in range(12))
    folder.write("a.py", f"{TRAINS}{calls}def f12(x):\n    return x\nf0(df)\n")
    assert folder.verdict("a.py") == {"sex", "unfollowed-code"}


def test_a_statement_that_had_to_be_guessed_at_is_not_clean(folder):
    folder.write("a.py", "def broken(:\n")
    assert folder.verdict("a.py") == {"unreadable-file"}
