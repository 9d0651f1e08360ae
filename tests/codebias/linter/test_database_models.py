"""Models that a database trains or asks."""

import pytest

CREATE = (
    "CREATE OR REPLACE MODEL `bank.risk` {} OPTIONS(input_label_cols=['{}']) AS SELECT {} FROM `bank.book`"
)
ASK = "SELECT * FROM ML.PREDICT(MODEL `bank.risk`, (SELECT pay, gender FROM bank.book))"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (CREATE.format("", "late", "pay, gender, late"), {"sex"}),
        (CREATE.format("", "late", "pay, debt, late"), set()),
        (CREATE.format("", "age", "pay, debt, age"), set()),
        (CREATE.format("TRANSFORM(ABS(pay) AS pay, debt, late)", "late", "pay, debt, age, late"), set()),
        (CREATE.format("", "late", "* EXCEPT(gender)"), {"unknown-columns"}),
        (CREATE.format("", "late", "pay, {more}"), {"unknown-columns"}),
        ("CREATE MODEL risk FROM (SELECT age, late FROM book) TARGET late FUNCTION rate", {"age"}),
        ("CREATE SNOWFLAKE.ML.CLASSIFICATION risk(INPUT_DATA => TABLE(book))", {"unknown-columns"}),
        (ASK, {"sex"}),
        (CREATE.format("", "late", "pay, debt, late") + "; " + ASK, set()),
    ],
)
@pytest.mark.parametrize(("file", "form"), [("job.py", 'Job(config={"query": "SQL"})'), ("job.sql", "SQL;")])
def test_a_statement_counts_wherever_it_is_written(folder, statement, verdict, file, form):
    folder.write(file, form.replace("SQL", statement))
    assert folder.verdict() == verdict
    assert len(folder.report(file)["models"]) == 1


def test_a_call_fills_the_gaps(folder):
    statement = CREATE.format("", "late", "{', '.join(INPUTS)}, late")
    folder.write("job.py", f'INPUTS = ["pay", "gender"]\nclient.query(f"{statement}")\n')
    assert folder.verdict() == {"sex"}
    assert folder.run("--diff").exit_code == 1


def test_prose_trains_nothing(folder):
    folder.write("job.py", f'"""{ASK}"""\nprint("Create model from scratch")\n')
    assert folder.report()["models"] == []
