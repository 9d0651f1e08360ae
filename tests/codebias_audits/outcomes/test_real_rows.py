import pandas as pd
import pytest

from codebias_audits.outcomes.real_rows import find_table
from codebias_audits.outcomes.sources import packaged_sources
from codebias_common.errors import CodebiasError
from tests.support.tables import law_students

LAW = packaged_sources()["law"]


def read(folder, table, name="law.csv", **options):
    folder.mkdir(exist_ok=True)
    table.to_csv(folder / name, index=False, **options)
    return find_table(folder, LAW).rows


@pytest.fixture
def clean(tmp_path):
    return read(tmp_path / "clean", law_students(80))


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda table: table, {"name": "Law.CSV", "encoding": "utf-8-sig", "lineterminator": "\r\n"}),
        (lambda table: table, {"name": "law.csv.gz"}),
        (lambda table: table, {"sep": ";", "decimal": ","}),
        (lambda table: table.rename(columns=str.upper).iloc[:, ::-1].assign(notes="x"), {}),
        (lambda table: table.rename(columns={"sex": "Gender", "passed_bar": "Passed Bar"}), {}),
        (lambda table: table.assign(race=table["race"].str.title() + " "), {}),
        (lambda table: table.assign(passed_bar=table["passed_bar"].map({1: "Yes", 0: "No"})), {}),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_rows(tmp_path, clean, change, options):
    pd.testing.assert_frame_equal(read(tmp_path, change(law_students(80)), **options), clean)


def test_a_way_not_to_answer_is_a_gap_and_no_group(tmp_path):
    table = law_students(80)
    table.loc[:2, "sex"] = ["Prefer not to say", "<NA>", "Female."]
    assert read(tmp_path, table)["sex"][:3].fillna("gap").tolist() == ["gap", "gap", "female"]


def test_a_spreadsheet_with_a_title_gives_the_clean_rows(tmp_path, clean):
    with pd.ExcelWriter(tmp_path / "law.xlsx") as book:
        law_students(80).to_excel(book, index=False, startrow=2)
        book.sheets["Sheet1"]["A1"] = "Class of 1991"
    pd.testing.assert_frame_equal(find_table(tmp_path, LAW).rows, clean)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="lsat"), "law.csv: has no column 'lsat'"),
        (lambda table: table.drop(columns="passed_bar"), "has no column 'passed_bar'"),
        (lambda table: table.assign(lsat="high"), "line 2: 'lsat' is 'high', which is not a number"),
        (lambda table: table.assign(passed_bar=2), "line 2: 'passed_bar' is '2', and this target is 1 or 0"),
        (lambda table: table.assign(passed_bar=1), "'passed_bar' is the same in every row"),
        (lambda table: table.assign(ugpa=""), "the column 'ugpa' is empty"),
        (lambda table: table.assign(sex=table["sex"].str[0]), "'sex' is never 'female'"),
        (lambda table: table.head(10), "has 10 usable rows, and at least 50"),
    ],
)
def test_a_fault_is_named(tmp_path, change, message):
    with pytest.raises(CodebiasError, match=message):
        read(tmp_path, change(law_students(80)))


def test_a_misspelt_group_is_not_passed_over_in_silence(tmp_path, caplog):
    table = law_students(80)
    table.loc[0, "sex"] = "mael"
    read(tmp_path, table)
    assert "'sex' has 'mael' beside female, male" in caplog.text


def test_two_tables_for_a_domain_are_refused(tmp_path):
    read(tmp_path, law_students(80))
    with pytest.raises(CodebiasError, match="are both its table"):
        read(tmp_path, law_students(80), "law.csv.gz")


def test_a_row_without_a_target_is_left_out(tmp_path):
    table = law_students(80).astype({"passed_bar": object})
    table.loc[:4, "passed_bar"] = "NA"
    assert len(read(tmp_path, table)) == 75
