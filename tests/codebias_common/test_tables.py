import csv
import datetime
import gzip
import json
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codebias_common.errors import CodebiasError
from codebias_common.tables import read_header, read_sample, read_table, reading, sheet
from codebias_common.tables.cells import as_text_array
from codebias_common.tables.numbers import to_numbers
from tests.support.logs import workbook

CLEAN = "id,sex,score\n1,Female,7.5\n2,Male,\n"
CELLS = {"id": ["1", "2"], "sex": ["Female", "Male"], "score": ["7.5", ""]}


def saved(folder, text, name="table.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CLEAN, [2, 3]),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), [2, 3]),
        (CLEAN.replace("\n", "\r"), [2, 3]),
        (CLEAN.replace(",", "\t"), [2, 3]),
        (CLEAN.replace(",", ", "), [2, 3]),
        (CLEAN.replace("\n", ",\n"), [2, 3]),
        ("sep=;\n" + CLEAN.replace(",", ";"), [3, 4]),
        ("Hiring, 2024\n\n" + CLEAN.replace(",", ";"), [4, 5]),
        ("Hiring,,\nExported,today,\n" + CLEAN, [4, 5]),
        (CLEAN.replace("\n2", "\n  \n,,\n2") + ",,\n\n", [2, 5]),
        (",id,sex,score\n0,1,Female,7.5\n1,2,Male,\n", [2, 3]),
        (CLEAN.replace("Female", '"Female\n"'), [2, 4]),
        (CLEAN + "Total,,7.5\n", [2, 3]),
        (CLEAN + "\nConfidential,,\nCopyright 2024 Acme, Inc.\n", [2, 3]),
        (CLEAN.replace("\n2", "\n# checked\n2") + "2 rows selected\n", [2, 4]),
        ("id,Applicant,\n,sex,score\n" + CLEAN.partition("\n")[2], [3, 4]),
        (CLEAN.replace("\n1", "\n,,(points)\n1"), [3, 4]),
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(tmp_path, text, lines):
    path = saved(tmp_path, text)
    assert read_header(path) == list(CELLS)
    for table in read_table(path), read_table(path, list(CELLS)):
        assert table.to_dict("list") == CELLS
        assert list(table.index) == lines


def test_every_kind_of_file_gives_the_same_text(tmp_path):
    records = '{"id": 1, "sex": "Female", "score": 7.5}\n\n{"Sex": "Male", "id": 2.0}\n'
    pd.DataFrame({"id": [1, 2], "sex": CELLS["sex"], "score": [7.5, None]}).to_parquet(tmp_path / "t.parquet")
    rows = [[], [None, "Hiring"], [None, *CELLS], [None, 1, "Female", 7.5], [], [None, 2, "Male"]]
    excel = workbook(tmp_path, notes=[["Read me"]], log=rows)
    packed = saved(tmp_path, gzip.compress(CLEAN.encode()), "t.CSV.gz")
    for path in saved(tmp_path, records, "t.jsonl"), tmp_path / "t.parquet", excel, packed:
        assert read_header(path) == list(CELLS)
        assert read_table(path).to_dict("list") == CELLS
    assert list(read_table(excel).index) == [4, 6]


def test_columns_are_found_in_any_case_and_named_as_asked(tmp_path):
    table = read_table(saved(tmp_path, "ID , SEX,x\n1,f,2\n"), ["Sex"], optional=["id", "date"])
    assert table.to_dict("list") == {"Sex": ["f"], "id": ["1"]}


def test_a_table_with_none_of_the_optional_columns_is_refused(tmp_path):
    with pytest.raises(CodebiasError, match="none of the columns 'age', 'race'"):
        read_table(saved(tmp_path, CLEAN), [], optional=["age", "race"])


def test_rows_keep_their_lines_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_ROWS_AT_ONCE", 2)
    table = read_table(saved(tmp_path, "a,b\n1,x\n2,y\n\n3,z\n"), ["b", "a"])
    assert list(table.itertuples(name=None)) == [(2, "x", "1"), (3, "y", "2"), (5, "z", "3")]


def test_the_first_of_two_columns_of_one_name_is_taken_on_request(tmp_path):
    assert list(read_table(saved(tmp_path, "a,a\n1,2\n"), ["a"], first_of_repeats=True)["a"]) == ["1"]


def test_a_sample_keeps_the_place_of_an_unnamed_column(tmp_path):
    assert read_sample(saved(tmp_path, ",a\n0,x \n1,y\n"), 1) == (["", "a"], [["0", "x"]])


def test_sheets_that_both_fit_are_never_chosen_between(tmp_path):
    path = workbook(tmp_path, Jan=[["day"], [datetime.date(2024, 1, 2)]], Feb=[["day"], [True]])
    with pytest.raises(CodebiasError, match=r"sheets \['Jan', 'Feb'\] all have"):
        read_table(path, ["day"])
    assert list(read_table(path, ["day"], sheet="jan")["day"]) == ["2024-01-02"]
    with pytest.raises(CodebiasError, match="no sheet 'Mar'"):
        read_table(path, ["day"], sheet="Mar")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "id,sex\n", "a header and no rows"),
        ("t.csv", "Title\nid,Sexe\n1,f\n", "no column 'sex'. Did you mean 'Sexe'\\? Its columns are 'id'"),
        ("t.csv", "sex,sex\nf,m\n", "2 columns are named 'sex'"),
        ("t.csv", CLEAN + "3,Male,7,5\n", "line 4: has 4 cells, and the header has 3"),
        ("t.csv", "sex,text\nf,One\ntwo\nthree\nfour\nm,Five\n", "line 3: has 1 cells"),
        ("t.csv", CLEAN + "3,Ma", "line 4: has 2 cells"),
        ("t.csv", CLEAN + '3,"Male,1\n4,Male,2\n', "line 4: unreadable as CSV"),
        ("t.xls", "<html><table>", "is HTML or XML"),
        ("t.json", '[{"sex": "f"},\n{"sex"}]', "line 2, column 7: not valid JSON"),
        ("t.json", "[1, 2]", "not one list of objects"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-9], "damaged"),
        ("t.jsonl", '{"sex": "f"}\n{"sex"\n', "line 2, column 7: not valid JSON"),
        ("t.xlsx", CLEAN, "not a workbook"),
        ("t.parquet", CLEAN, "not a Parquet file"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, name, content, message):
    with pytest.raises(CodebiasError, match=message):
        read_table(saved(tmp_path, content, name), ["sex"])


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_ROWS", 1)
    with pytest.raises(CodebiasError, match="limit of 1 rows"):
        read_table(saved(tmp_path, CLEAN))
    monkeypatch.setattr(sheet, "MAX_FILE_BYTES", 1000)
    with pytest.raises(CodebiasError, match="more than the limit"):
        read_header(saved(tmp_path, gzip.compress(CLEAN.encode() * 100), "t.csv.gz"))


def test_a_header_is_read_without_pandas(tmp_path):
    code = (
        "import pathlib, sys; from codebias_common.tables import read_header;"
        "read_header(pathlib.Path(sys.argv[1])); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, saved(tmp_path, CLEAN)]).returncode == 0


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('ab,;"\n|', min_size=1).map("x{}x".format), min_size=1), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert list(read_table(path, ["text"])["text"]) == texts


def numbers_of(folder, *cells):
    text = "id;x\n" + "".join(f"1;{cell}\n" for cell in cells)
    return to_numbers(read_table(saved(folder, text), ["x"])["x"]).fillna(-1).tolist()


def test_numbers_as_people_write_them(tmp_path):
    assert numbers_of(tmp_path, "1e1", "N/A", "", "\uff17", "1e1") == [10, -1, -1, 7, 10]
    assert numbers_of(tmp_path, "7,5", "1,234") == [7.5, 1.234]
    assert numbers_of(tmp_path, "1,234.5", "1,234") == [1234.5, 1234]
    assert numbers_of(tmp_path, "") == [-1]
    assert numbers_of(tmp_path, "85%", "7,5 %", "<NA>", "#DIV/0!") == [85, 7.5, -1, -1]
    assert numbers_of(tmp_path, "1.234,5 €", "2 000 €", "(3)", "\u22124", "5-") == [1234.5, 2000, -3, -4, -5]
    assert numbers_of(tmp_path, "7/10", "3.125") == [7, 3.125]


@pytest.mark.parametrize(
    ("cell", "cause"), [("1,234", "where the comma"), ("inf", "which is not"), ("about 7", "which is not")]
)
def test_a_doubtful_number_is_not_guessed(tmp_path, cell, cause):
    with pytest.raises(CodebiasError, match=f"line 3: 'x' is '{cell}', {cause}"):
        numbers_of(tmp_path, "1", cell)


def test_a_repeated_header_is_no_row(tmp_path):
    table = read_table(saved(tmp_path, CLEAN.replace("\n2", "\nid,sex,score\n2")))
    assert (table.to_dict("list"), list(table.index)) == (CELLS, [2, 4])


def test_parquet_bytes_and_short_floats_read_as_they_were_written(tmp_path):
    table = pd.DataFrame({"sex": [b"Female", b"Male"], "score": pd.Series([0.7, None], dtype="float32")})
    table.to_parquet(tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").to_dict("list") == {"sex": CELLS["sex"], "score": ["0.7", ""]}


@settings(max_examples=150)
@given(
    st.one_of(
        st.lists(cell, min_size=1, max_size=4)
        for cell in (
            st.integers(),
            st.integers(-9, 9).map(float) | st.integers(),
            st.floats() | st.booleans(),
            st.datetimes(),
            st.datetimes(timezones=st.sampled_from([None, datetime.UTC])).map(
                lambda time: time.replace(microsecond=0)
            ),
        )
    )
)
def test_a_cells_text_does_not_depend_on_the_cells_around_it(cells):
    assert as_text_array(cells).to_pylist() == as_text_array([*cells, "text"]).to_pylist()[:-1]


@pytest.mark.parametrize(("cells", "cause"), [(("85%", "0.9"), "percentages"), (("$5", "€5"), "one unit")])
def test_units_are_not_mixed(tmp_path, cells, cause):
    with pytest.raises(CodebiasError, match=f"line 3: .*{cause}"):
        numbers_of(tmp_path, *cells)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_short_file_is_decoded_as_it_was_saved(tmp_path, encoding):
    for text in "José", "€5", "£", "O\u2019Brien", "ÉÉ", "\u00d7", "Zoë", "plain":
        path = saved(tmp_path, f"Âge\tb\r\n{text}\t1\r\n".encode(encoding), "t.xls")
        assert read_table(path).to_dict("list") == {"Âge": [text], "b": ["1"]}
        assert read_sample(path, 1) == (["Âge", "b"], [[text, "1"]])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
def test_a_long_file_with_one_late_accent(tmp_path, encoding):
    path = saved(tmp_path, ("a,b\n" + f"{'x' * 600},1\n" * 2000 + "é,2\n").encode(encoding))
    assert (read_header(path), read_table(path)["a"].iloc[-1]) == (["a", "b"], "é")


def test_verbatim_cells_come_through_unchanged(tmp_path):
    texts = ["  indented", "a\r\nb\rc;d\n" * 20_000, "NA", "007", "Total", ""]
    table = pd.DataFrame({"id": list("abcdef"), "Response": texts})
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_parquet(tmp_path / "t.parquet")
    for path in tmp_path.iterdir():
        assert list(read_table(path, verbatim=("response", "prompt"))["Response"]) == texts


def test_nested_fields_and_lists_of_records(tmp_path):
    records = [{"id": 1, "a": {"b": {"c": True}, "d": ["é"]}}, {"id": 2, "a": None}]
    pd.DataFrame(records).to_parquet(tmp_path / "t.parquet")
    saved(tmp_path, "\n".join(map(json.dumps, records)), "lines.json")
    saved(tmp_path, json.dumps(records, indent=1), "list.json")
    saved(tmp_path, json.dumps({"count": 2, "data": records}), "wrapped.json")
    for path in tmp_path.iterdir():
        assert read_table(path, ["a.b.c", "a.d"]).to_dict("list") == {
            "a.b.c": ["true", ""],
            "a.d": ['["é"]', ""],
        }


def test_merged_cells_and_a_header_of_two_rows(tmp_path):
    rows = [["Hiring"], ["dept", "Women", None, "Men"], [None, "hired", "n", "hired", "n"]]
    rows += [["A", 1, 2, 3, 4], [None, 5, 6, 7, 8]]
    merged = "B1:F1", "B2:B3", "C2:D2", "E2:F2", "B4:B5"
    table = read_table(workbook(tmp_path, merged, log=[[None, *row] for row in rows]))
    assert list(table) == ["dept", "Women hired", "Women n", "Men hired", "Men n"]
    assert list(table["dept"]) == ["A", "A"]


def test_sheets_that_are_left_are_named_and_a_hidden_one_gives_way(tmp_path):
    header = ["sex", "hired"]
    path = workbook(
        tmp_path, hidden=["Old"], Old=[header, [1, 1]], Key=[["code", "x"], [1, 2]], New=[header, [2, 0]]
    )
    warnings = []
    assert list(read_table(path, header, warn=warnings.append)["sex"]) == ["2"]
    assert warnings == [f"{path}: the sheet 'New' was read, and not 'Old' (hidden), 'Key'."]


@pytest.mark.parametrize("address", ["A1048576", "XFD1048576", "XFD2", "AD900000"])
def test_a_stray_cell_changes_nothing(tmp_path, address):
    # Held as a rectangle, the sheet with a cell in its far corner would take 500 GB.
    rows = [[], ["dept", "sex"], ["A", "F"], [None, "M"], [], [], [], ["B", "F"]]
    table = read_table(workbook(tmp_path, ["A3:A4"], {address: "x"}, log=rows), ["dept", "sex"])
    assert list(table.itertuples(name=None)) == [(3, "A", "F"), (4, "A", "M"), (8, "B", "F")]


def test_json_as_pandas_services_and_loggers_write_it(tmp_path):
    table = pd.DataFrame({"id": [1, 2], "sex": CELLS["sex"], "score": [7.5, None]})
    for orient in "columns", "split", "table":
        table.to_json(tmp_path / f"{orient}.json", orient=orient)
    table.to_json(tmp_path / "app.log", orient="records", lines=True)
    records = json.loads(table.to_json(orient="records"))
    saved(tmp_path, json.dumps({"hits": {"total": 2, "hits": records}}), "deep.json")
    saved(tmp_path, json.dumps({"data": records, "links": [{"next": None}]}), "paged.json")
    for path in tmp_path.iterdir():
        assert read_table(path, list(CELLS)).to_dict("list") == CELLS, path


def test_a_field_inside_a_list_or_a_cell_of_json(tmp_path):
    steps = [[{"ok": True}, {"ok": False}], []]
    table = pd.DataFrame({"id": [1, 2], "steps": steps})
    table.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    table.to_parquet(tmp_path / "t.parquet")
    table.assign(steps=list(map(json.dumps, steps))).to_csv(tmp_path / "t.csv", index=False)
    for path in tmp_path.iterdir():
        found = read_table(path, ["steps.0.ok", "steps[-1].ok"]).to_dict("list")
        assert found == {"steps.0.ok": ["true", ""], "steps[-1].ok": ["false", ""]}
        with pytest.raises(CodebiasError, match=r"no cell of 'steps' has a field '0\.okay'"):
            read_table(path, ["steps.0.okay"])
