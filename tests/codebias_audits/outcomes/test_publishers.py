"""Files in the publishers' layouts, with invented rows, read from a folder and downloaded from loopback."""

import io
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice

import pytest

from codebias_audits.outcomes import download
from codebias_audits.outcomes.real_rows import find_table
from codebias_audits.outcomes.sources import packaged_sources
from codebias_common.errors import CodebiasError
from tests.support.runs import cli
from tests.support.tables import customers

SOURCES = packaged_sources()
COMPAS_HEADER = (
    "name,sex,age,race,juv_fel_count,decile_score,juv_misd_count,juv_other_count,priors_count,"
    "days_b_screening_arrest,c_jail_in,c_jail_out,c_days_from_compas,c_charge_degree,c_charge_desc,is_recid,"
    "decile_score,score_text,priors_count,two_year_recid" + "".join(f",more{n}" for n in range(33))
)
JAILED = "2013-01-01 10:00:00,2013-01-04 09:00:00"
COMPAS_ROWS = [
    f"Jo Doe,Male,34,African-American,0,3,0,0,2,-1,{JAILED},1,F,Battery,1,3,Low,2,1",
    f"Jo Doe,Female,22,Caucasian,0,7,0,0,0,0,{JAILED},1,M,Rare Offence,0,7,Medium,0,0",
    f"Screened Late,Male,50,Other,0,1,0,0,0,-45,{JAILED},1,F,Battery,0,1,Low,0,0",
]
ADULTS = [
    "39, Private, 7516, Bachelors, 13, Never-married, ?, Not-in-family, White, Male, 0, 0, 40, Cuba, <=50K",
    "52, Private, 1234, Masters, 14, Divorced, Sales, Unmarried, Black, Female, 0, 0, 45, Cuba, >50K",
]
LOANS = ["1 18 4 2 1049 1 2 4 2 1 4 2 21 3 1 1 3 2 1 2 1", "4 9 0 0 2799 5 3 2 3 1 2 1 36 3 2 2 2 1 1 2 0"]
COMMUNITIES = [
    ",".join(["Town", "NJ", "?", "?", "1", "11980", "3.1", black, *["5"] * 137, crime, "?"])
    for black, crime in (("1.37", "41.02"), ("23.5", "900"), ("2", "?"))
]
STUDENTS = [
    "white,male,69,0.5,3,1,4,40,3.5,P,-62",
    "black,female,55,-1,2,2,3,30,3.0,F,-48",
    "hisp,female,60,0,2,1,3,33,3.1,P,-53",
    "white,male,,0.5,3,1,4,40,3.5,P,",
]


def lines(rows, count, *header):
    return "\n".join([*header, *islice(cycle(rows), count)]) + "\n"


PUBLISHED = {
    "CommViolPredUnnormalizedData.txt": lines(COMMUNITIES, 2215),
    "compas-scores-two-years.csv": lines([row + ",x" * 33 for row in COMPAS_ROWS], 7214, COMPAS_HEADER),
    "adult.data": lines(ADULTS, 32561) + "\n",
    "adult.test": lines([row + "." for row in ADULTS], 16281, "|1x3 Cross validator"),
    "insurance.csv": customers(1338).to_csv(index=False),
    "SouthGermanCredit.asc": lines(LOANS, 1000, " ".join(f"spalte{n}" for n in range(21))),
    "Employee.csv": lines(
        ["Masters,2017,Pune,3,34,Male,No,0,1", "PHD,2013,Bangalore,1,28,Female,Yes,3,0"],
        60,
        "Education,JoiningYear,City,PaymentTier,Age,Gender,EverBenched,ExperienceInCurrentDomain,LeaveOrNot",
    ),
    "bar_pass_prediction.csv": lines(
        STUDENTS, 80, "race1,gender,DOB_yr,zfygpa,fam_inc,fulltime,tier,lsat,ugpa,bar1,age"
    ),
}
CONVERTED = {
    "crime": (1477, {"race": {1.37, 23.5}, "ViolentCrimesPerPop": {41.02, 900}}),
    "compas": (
        4810,
        {
            "length_of_stay": {2},
            "c_charge_degree": {"Felony", "Misdemeanor"},
            "c_charge_desc": {"Battery", "Other"},
        },
    ),
    "income": (5000, {"occupation": {"Unknown", "Sales"}, "high_income": {0, 1}, "education_num": {13, 14}}),
    "employment": (60, {"left_company": {0, 1}, "experience": {0, 3}, "sex": {"Male", "Female"}}),
    "insurance": (1338, {"smoker": {"yes", "no"}}),
    "credit": (1000, {"checking_status": {"no account", "200 DM or more"}, "credit_amount": {1049, 2799}}),
    "law": (60, {"age": {22, 36, 31}, "race": {"white", "black", "hispanic"}, "fulltime": {"yes", "no"}}),
}


def assert_converted(folder, domain):
    rows, (count, values) = find_table(folder, SOURCES[domain]).rows, CONVERTED[domain]
    assert (len(rows), {name: set(rows[name]) for name in values}) == (count, values)


@pytest.mark.parametrize("domain", SOURCES)
def test_a_publishers_own_file_is_converted(tmp_path, domain):
    for file in SOURCES[domain].files:
        (tmp_path / file.name).write_text(PUBLISHED[file.name])
    assert_converted(tmp_path, domain)


def test_half_of_a_publishers_files_is_named(tmp_path):
    (tmp_path / "adult.data").write_text(PUBLISHED["adult.data"])
    with pytest.raises(CodebiasError, match=r"has adult\.data but not adult\.test"):
        find_table(tmp_path, SOURCES["income"])


def test_an_unknown_code_is_named(tmp_path):
    (tmp_path / "SouthGermanCredit.asc").write_text(lines(["9" + LOANS[0][1:]], 60, "header"))
    with pytest.raises(CodebiasError, match="record 1: 'checking_status' is '9', and the publisher's codes"):
        find_table(tmp_path, SOURCES["credit"])


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def served(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    for source in (each for each in SOURCES.values() if each.url):
        name, files = (
            source.url.rpartition("/")[2],
            {file.name: PUBLISHED[file.name] for file in source.files},
        )
        (folder / name).write_bytes(zipped(files) if name.endswith(".zip") else files[name].encode())
    return folder


@pytest.fixture
def fetch(served, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        mirror = f"http://127.0.0.1:{server.server_port}"
        yield partial(cli, "data", "download", "--output", tmp_path / "data", "--mirror", mirror)
        server.shutdown()


def test_download_converts_and_credits_and_says_where_the_rest_are(fetch, tmp_path):
    ran, folder = fetch(), tmp_path / "data"
    assert ran.exit_code == 0
    for domain in ("crime", "compas", "income", "insurance", "credit"):
        assert_converted(folder, domain)
        assert SOURCES[domain].credit in ran.stdout
        assert SOURCES[domain].credit in (folder / "CREDITS.txt").read_text()
    assert "law: needs a log-in. Put bar_pass_prediction.csv from https://www.kaggle.com" in ran.stdout
    assert "name" not in find_table(folder, SOURCES["compas"]).rows


def test_a_table_that_is_there_is_kept(fetch, tmp_path):
    (tmp_path / "data").mkdir()
    customers().to_csv(tmp_path / "data/insurance.csv", index=False)
    assert "kept insurance.csv" in fetch("insurance").stdout
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["insurance.csv"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (customers(1000).to_csv(index=False), "has 1,000 rows and 7 columns, not 1,338 and 7"),
        (PUBLISHED["insurance.csv"].replace("bmi", "weight"), "has no column 'bmi'"),
        ("<html>Please log in</html>", "not the table that was expected"),
        (None, "could not be downloaded (HTTP 404)"),
    ],
    ids=["short", "other column", "a page", "gone"],
)
def test_a_wrong_download_is_not_kept_and_the_others_go_on(fetch, served, tmp_path, content, message):
    (served / "insurance.csv").unlink()
    if content:
        (served / "insurance.csv").write_text(content)
    ran = fetch("insurance", "credit")
    assert (ran.exit_code, message in ran.stderr) == (2, True), ran.stderr
    assert sorted(path.name for path in (tmp_path / "data").iterdir()) == ["CREDITS.txt", "credit.csv.gz"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"PK", "archive is damaged"), (zipped({"a": ""}), "has no SouthGermanCredit.asc")],
)
def test_a_wrong_archive_is_named(fetch, served, content, message):
    (served / SOURCES["credit"].url.rpartition("/")[2]).write_bytes(content)
    assert message in fetch("credit").stderr


def test_a_download_past_the_limit_is_refused(fetch, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 1000)
    assert "sends more than the limit" in fetch("insurance").stderr


def test_an_unknown_domain_is_named(fetch):
    assert "loans: no such domain. There are crime," in fetch("loans").stderr
