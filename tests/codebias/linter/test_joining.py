"""A project's stages, saved models, settings, queries and schemas are read together."""

import pytest

BOOK = "pay,gender,age,bad\n2100,F,31,0\n3400,M,58,1\n"
START = (
    "import json, sys, joblib, yaml\nimport numpy as np\nimport pandas as pd\nfrom sklearn.svm import SVC\n"
)
FIT = 'model = SVC().fit(df.drop(columns="bad"), df["bad"])\n'
FIT_LISTED = 'df = pd.read_csv("book.csv")\nSVC().fit(df[cfg["inputs"]], df["bad"])\n'
UNKNOWN = "unknown-columns"


def verdict(folder, files, *arguments):
    for name, text in {"book.csv": BOOK, **files}.items():
        folder.write(name, START + text if name.endswith(".py") else text)
    return folder.verdict(*arguments or ["."])


def stages(written, read, change='.drop(columns="gender")'):
    return {
        "make.py": f'pd.read_csv("book.csv"){change}.to_csv({written}, index=False)\n',
        "fit.py": f"df = pd.read_csv({read})\n{FIT}",
    }


@pytest.mark.parametrize(
    ("written", "read", "expected"),
    [
        ('"out/a.csv"', '"./out/a.csv"', {"age"}),
        ('f"{sys.argv[1]}/ready.csv"', '"out/ready.csv"', {"age"}),
        ('"/opt/ml/processing/train/a.csv"', '"/opt/ml/input/train/a.csv"', {"age"}),
        ('"data/clean/a.csv"', '"data/raw/a.csv"', {UNKNOWN}),
    ],
)
def test_a_table_is_followed_where_two_paths_mean_one_file(folder, written, read, expected):
    assert verdict(folder, stages(written, read), "fit.py") == expected


def test_a_column_keeps_its_source_under_another_name(folder):
    change = '.assign(band=lambda d: d["age"] // 10).drop(columns=["age", "gender"])'
    assert verdict(folder, stages('"a.csv"', '"a.csv"', change)) == {"age"}


def test_given_columns_describe_only_the_raw_table(folder):
    assert verdict(folder, stages('"a.csv"', '"a.csv"'), ".", "--columns", "race,gender,bad") == {"race"}


def test_a_list_of_features_is_followed_from_its_writer(folder):
    files = {
        "choose.py": 'json.dump({"inputs": ["pay", "age"]}, open("out/meta.json", "w"))\n',
        "fit.py": f'cfg = json.load(open("out/meta.json"))\n{FIT_LISTED}',
    }
    assert verdict(folder, files) == {"age"}


@pytest.mark.parametrize(
    ("loaded", "expected"),
    [('"m.pkl"', {"age"}), ("sys.argv[1]", {"age"}), ('"vendor.pkl"', {UNKNOWN})],
)
def test_a_saved_model_has_the_inputs_of_its_fit(folder, loaded, expected):
    files = {
        "fit.py": f'df = pd.read_csv("book.csv").drop(columns="gender")\n{FIT}joblib.dump(model, "m.pkl")\n',
        "ask.py": f'print(joblib.load({loaded}).predict(pd.read_csv("applicants.csv")))\n',
    }
    assert verdict(folder, files, "ask.py") == expected


def test_a_logged_wrapper_keeps_its_choice_of_columns(folder):
    files = {
        "fit.py": """import mlflow
class Scorer:
    def __init__(self, df):
        self.model = SVC().fit(df[["pay"]], df["bad"])
    def predict(self, df):
        return self.model.predict(df[["pay"]])
mlflow.sklearn.log_model(Scorer(pd.read_csv("book.csv")), "model")
""",
        "ask.py": 'import mlflow\nmlflow.sklearn.load_model("models:/a").predict(pd.read_csv("book.csv"))\n',
    }
    assert verdict(folder, files, "ask.py") == set()


def test_a_kubeflow_step_reads_the_artifact_of_another(folder):
    code = f"""from kfp import dsl
@dsl.component
def prepare(out: dsl.Output[dsl.Dataset]):
    pd.read_csv("book.csv").drop(columns="age").to_csv(out.path, index=False)
@dsl.component
def learn(data: dsl.Input[dsl.Dataset]):
    df = pd.read_csv(data.path)
    {FIT}@dsl.pipeline
def both():
    learn(data=prepare().outputs["out"])
"""
    assert verdict(folder, {"flow.py": code}) == {"sex"}


def test_a_dagster_asset_is_given_the_one_that_it_names(folder):
    start = "from dagster import asset\n@asset\n"
    files = {
        "data.py": f'{start}def df():\n    return pd.read_csv("book.csv").drop(columns="age")\n',
        "fit.py": f"{start}def scorer(df):\n    {FIT}",
    }
    assert verdict(folder, files) == {"sex"}


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, {"age", "sex"}),
        ({"Makefile": "fit:\n\tpython fit.py --config conf/a.yaml\n"}, {"age"}),
        ({"pyproject.toml": '[tool.codebias]\nconfigs = ["conf/b.yaml"]\n'}, {"sex"}),
    ],
)
def test_a_config_that_the_command_line_names(folder, more, expected):
    code = (
        'import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("--config")\n'
        f"cfg = yaml.safe_load(open(parser.parse_args().config))\n{FIT_LISTED}"
    )
    files = {"fit.py": code, "conf/a.yaml": "inputs: [pay, age]\n", "conf/b.yaml": "inputs: [gender]\n"}
    assert verdict(folder, files | more) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("schema.yaml", "columns:\n  - pay: int\n  - gender: category\n  - bad: int\n"),
        ("example_request.json", '{"pay": 1, "gender": "F", "term": 3}'),
        (
            "api.py",
            "from pydantic import BaseModel\nclass ToScore(BaseModel):\n  a: int\n  b: int\n  sex: str\n",
        ),
    ],
)
def test_a_schema_tells_the_columns_of_an_absent_table(folder, name, text):
    assert verdict(folder, {name: text, "fit.py": f'df = pd.read_parquet("loans.parquet")\n{FIT}'}) == {"sex"}


def test_shared_ids_and_dates_identify_no_table(folder):
    files = {
        "api.py": "class Stay(BaseModel):\n  stay_id: int\n  person_id: int\n  start_date: str\n  bed: str\n",
        "fit.py": f'df = pd.read_csv("x.csv").drop(columns=["stay_id", "person_id", "start_date"])\n{FIT}',
    }
    assert verdict(folder, files) == {UNKNOWN}


def test_the_schema_of_another_table_clears_nothing(folder):
    files = {
        "schema.yaml": "sku: int\nprice: float\nstock: int\n",
        "fit.py": f'df = pd.read_csv("x.csv")\n{FIT}',
    }
    assert verdict(folder, files) == {UNKNOWN}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "views.sql",
            "CREATE OR REPLACE VIEW mart.ready AS\nSELECT pay, age / 10 AS band, bad FROM loans;\n",
        ),
        ("models/ready.sql", "{{ config(x=1) }}\nselect age as band, bad from {{ ref('loans') }}\n"),
        ("models/ready.sql", "select {{ decade('age') }} as band, bad from {{ source('raw', 'loans') }}\n"),
        ("tables.sql", "CREATE TABLE ready (pay INT, age INT, bad INT, PRIMARY KEY (pay));\n"),
    ],
)
def test_a_query_in_a_file_is_followed_through_the_projects_tables(folder, name, text):
    code = f'df = pd.read_sql(open("query.sql").read(), "db")\n{FIT}'
    assert verdict(folder, {name: text, "query.sql": "SELECT * FROM mart.ready", "fit.py": code}) == {"age"}


def test_a_declared_loader_gives_its_columns(folder):
    files = {
        "pyproject.toml": '[tool.codebias.loaders]\n"lake.fetch" = ["pay", "race", "bad"]\n',
        "fit.py": f'import lake\ndf = lake.fetch("loans")\n{FIT}',
    }
    assert verdict(folder, files) == {"race"}


@pytest.mark.parametrize("table", ["ann,F,leeds,no\nbea,F,york,yes\n", "Loans,2024 export,final\nann,F,no\n"])
def test_a_header_that_is_none_is_not_clean(folder, table):
    assert verdict(folder, {"t.csv": table, "fit.py": f'df = pd.read_csv("t.csv")\n{FIT}'}) == {UNKNOWN}


def test_rows_that_the_code_skips_are_no_header(folder):
    files = {"t.csv": f"a,b,c,d\n{BOOK}", "fit.py": f'df = pd.read_csv("t.csv", skiprows=1)\n{FIT}'}
    assert verdict(folder, files) == {"age", "sex"}
