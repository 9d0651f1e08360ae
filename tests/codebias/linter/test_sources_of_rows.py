"""Rows are followed from warehouses, options and records, and into a registered model."""

import pytest

FIT = """
    import pandas as pd
    from sklearn.svm import SVC
    df = pd.read_parquet("book.parquet")
    df["pay"] = df["pay"].astype(float)
    SVC().fit(df[[name for name in df.columns if name != "late"]], df["late"])
"""


@pytest.mark.parametrize(("columns", "expected"), [("pay, age, late", {"age"}), ("pay, debt, late", set())])
@pytest.mark.parametrize(
    ("client", "fetch"),
    [("databricks.sql", "fetchall_arrow().to_pandas()"), ("snowflake.connector", "fetch_pandas_all()")],
)
def test_a_warehouse_gives_the_table_of_its_query(folder, client, fetch, columns, expected):
    pull = f"""
        import {client}
        with {client}.connect() as connection, connection.cursor() as cursor:
            cursor.execute("select {columns} from book")
            rows = cursor.{fetch}
        rows.to_parquet("book.parquet")
    """
    folder.write("pull.py", pull)
    folder.write("fit.py", FIT)
    assert folder.verdict() == expected


@pytest.mark.parametrize(
    "rows",
    ["vendor.fetch()", "vendor.Client().fetch().to_pandas()", "sqlite3.connect('a').fetch_in_some_way()"],
)
def test_a_saved_table_from_unknown_code_has_unknown_columns(folder, rows):
    folder.write("pull.py", f'import sqlite3, vendor\n{rows}.to_parquet("book.parquet")\n')
    folder.write("fit.py", FIT)
    assert folder.verdict() == {"unknown-columns"}


@pytest.mark.parametrize(("columns", "expected"), [("pay, age, late", {"age"}), ("pay, debt, late", set())])
@pytest.mark.parametrize(
    "given", ["SYSTEM$REFERENCE('TABLE', 'bank.ready')", "SYSTEM$QUERY_REFERENCE('SELECT * FROM ready')"]
)
def test_snowflake_trains_on_the_table_that_it_is_referred_to(folder, given, columns, expected):
    statements = f"""
        CREATE TABLE ready AS SELECT {columns} FROM book;
        CREATE SNOWFLAKE.ML.CLASSIFICATION risk(INPUT_DATA => {given}, TARGET_COLNAME => 'LATE');
    """
    folder.write("train.sql", statements)
    assert folder.verdict() == expected


@pytest.mark.parametrize(("given", "expected"), [("--rows=book.csv", {"sex"}), ("", {"unknown-columns"})])
def test_docopt_takes_the_options_of_a_command_line(folder, given, expected):
    script = '''
        """Usage: fit.py [--rows=<file>]"""
        import pandas as pd
        from docopt import docopt
        from sklearn.svm import SVC
        df = pd.read_csv(docopt(__doc__)["--rows"])
        SVC().fit(df.drop(columns="late"), df["late"])
    '''
    folder.write("fit.py", script)
    folder.write("book.csv", "pay,gender,late\n2100,F,0\n3400,M,1\n")
    folder.write("Makefile", f"all:\n\tpython fit.py {given}\n")
    assert folder.verdict() == expected


@pytest.mark.parametrize(("field", "expected"), [("visits", set()), ("sex", {"sex"})])
def test_a_copy_of_a_record_that_was_looked_up_keeps_its_fields_apart(folder, field, expected):
    service = f"""
        import joblib
        model = joblib.load("model.pkl")
        PATIENTS = {{
            "a": {{"sex": "male", "visits": 3, "missed": 1}},
            "b": {{"sex": "female", "visits": 5, "missed": 0}},
        }}

        def predict_attendance(key):
            patient = {{**PATIENTS.get(key)}}
            return model.predict([[patient["{field}"], patient["missed"]]])
    """
    folder.write("service.py", service)
    assert folder.verdict() - {"unknown-columns"} == expected


@pytest.mark.parametrize(("name", "expected"), [("risk", set()), ("bought", {"sex"})])
def test_a_model_of_another_name_is_not_the_one_that_is_registered_here(folder, name, expected):
    training = """
        import mlflow, pandas as pd
        from sklearn.compose import make_column_transformer
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import SVC
        df = pd.read_csv("book.csv")
        model = make_pipeline(make_column_transformer(("passthrough", ["pay", "debt"])), SVC())
        mlflow.sklearn.log_model(model.fit(df, df["late"]), "model", registered_model_name="risk")
    """
    asking = f"""
        import mlflow, pandas as pd
        model = mlflow.sklearn.load_model("models:/{name}/1")
        print(model.predict(pd.read_sql("SELECT pay, gender FROM book", "sqlite://")))
    """
    folder.write("fit.py", training)
    folder.write("ask.py", asking)
    assert folder.verdict() == expected
