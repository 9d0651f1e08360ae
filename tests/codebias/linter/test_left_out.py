"""A project that leaves its sensitive columns out passes, and its twin that keeps one does not."""

import pytest

BOOK = "pay,debt,gender,late\n1,2,F,0\n3,4,M,1\n"
TRAIN = """
    import joblib, pandas as pd
    book = pd.read_csv("book.csv")
    model = SVC().fit(book[{inputs}], book["late"])
    joblib.dump({{"model": model}}, f"models/risk_{{stamp()}}.joblib")
"""
TWINS = pytest.mark.parametrize(
    ("inputs", "verdict"), [(["pay", "debt"], set()), (["pay", "gender"], {"sex"})]
)
SERVICE = """
    class Applicant(BaseModel):
        {}: float
        {}: float
        gender: str

    @app.post("/rate")
    def rate(applicant: Applicant, request):
        return request.app.state.service.predict(pd.DataFrame([applicant.model_dump()]))
"""


@pytest.fixture(autouse=True)
def _book(folder):
    folder.write("book.csv", BOOK)


@TWINS
def test_a_served_model_takes_only_what_it_was_fitted_on(folder, inputs, verdict):
    folder.write("train.py", TRAIN.format(inputs=inputs))
    folder.write("serve.py", SERVICE.format("pay", "debt"))
    assert folder.verdict("serve.py") == verdict


def test_a_request_may_lack_the_features_that_are_made_of_it(folder):
    fields = ["pay", "debt", "rent", "savings", "cards"]
    columns = [*fields, "pay_trend", "debt_trend", "rent_trend"]
    folder.write("book.csv", ",".join([*columns, "late"]) + "\n" + ",".join("1" * 9))
    folder.write("train.py", TRAIN.format(inputs=columns))
    folder.write("serve.py", SERVICE.format(": float\n        ".join(fields[:-1]), fields[-1]))
    assert folder.verdict() == set()


def test_a_fit_on_other_columns_clears_no_served_model(folder):
    folder.write("train.py", TRAIN.format(inputs=["pay", "debt"]))
    folder.write("serve.py", SERVICE.format("rent", "savings"))
    assert folder.verdict() == {"sex"}


@pytest.mark.parametrize(("file", "verdict"), [("risk_latest", set()), ("vendor", {"unknown-columns"})])
def test_a_bundle_at_a_computed_path(folder, file, verdict):
    folder.write("train.py", TRAIN.format(inputs=["pay", "debt"]))
    folder.write(
        "serve.py",
        f"""
        import joblib
        bundle = joblib.load("models/{file}.joblib")
        def rate(applicants):
            return bundle["model"].predict(applicants)
        """,
    )
    assert folder.verdict() == verdict


@TWINS
def test_stages_that_disagree_on_a_folder(folder, inputs, verdict):
    folder.write(
        "make.py", f'import pandas as pd\npd.read_csv("book.csv")[{inputs}].to_csv("data/gold/features.csv")'
    )
    folder.write("fit.py", 'import pandas as pd\nSVC().fit(pd.read_csv("data/features.csv"), y)')
    assert folder.verdict() == verdict


@pytest.mark.parametrize(("status", "verdict"), [(400, set()), (200, {"age"})])
def test_turning_a_malformed_request_away_decides_nothing(folder, status, verdict):
    folder.write(
        "serve.py",
        f"""
        from flask import jsonify, request
        @app.post("/approve")
        def approve():
            if not 0 < request.json["age"] < 120:
                return jsonify(detail="Try again"), {status}
            return jsonify(approved=request.json["pay"] > 10)
        """,
    )
    assert folder.verdict() == verdict


@pytest.mark.parametrize(("given", "verdict"), [("scores", set()), ("applicants", {"unknown-columns"})])
def test_a_calibrator_is_fitted_on_another_models_answers(folder, given, verdict):
    folder.write(
        "calibration.py",
        f"""
        class Calibrator:
            def fit(self, {given}, y):
                self.curve = LogisticRegression().fit(np.asarray({given}).reshape(-1, 1), y)
        """,
    )
    assert folder.verdict() == verdict


TUNE = "def tune_depth(rows, y):\n    return SVC().fit(rows, y)\n"


@TWINS
def test_a_step_behind_a_switch_is_followed(folder, inputs, verdict):
    folder.write("tuning.py", TUNE)
    folder.write(
        "fit.py",
        f"""
        import argparse
        from tuning import tune_depth
        parser = argparse.ArgumentParser()
        parser.add_argument("--tune", action="store_true")
        if parser.parse_args().tune:
            tune_depth(pd.read_csv("book.csv")[{inputs}], y)
        """,
    )
    assert folder.verdict() == verdict


def test_training_that_nothing_here_calls_may_be_called_from_elsewhere(folder):
    folder.write("fit.py", f'{TUNE}SVC().fit(pd.read_csv("book.csv")[["pay", "debt"]], y)\n')
    assert folder.verdict() == {"unknown-columns"}


@TWINS
def test_a_wrapper_holds_the_model_that_its_importer_fits(folder, inputs, verdict):
    folder.write(
        "wrapping.py",
        """
        class Scorer:
            def __init__(self, model):
                self.model = model
            def rate(self, applicants):
                return self.model.predict(applicants)
        """,
    )
    assert folder.verdict() == {"unknown-columns"}

    fit = f'Scorer(SVC().fit(pd.read_csv("book.csv")[{inputs}], y))'
    folder.write("fit.py", f"import pandas as pd\nfrom wrapping import Scorer\n{fit}")
    assert folder.verdict() == verdict


@TWINS
def test_tables_that_are_united_by_name(folder, inputs, verdict):
    query = f"SELECT {', '.join(inputs)} FROM old UNION ALL BY NAME SELECT debt FROM new"
    folder.write("fit.py", f'import duckdb\nSVC().fit(duckdb.connect().execute("{query}").df(), y)')
    assert folder.verdict() == verdict


@pytest.mark.parametrize(("given", "models"), [("prob", 0), ("applicant", 1)])
def test_classifying_a_score_asks_no_further_model(folder, given, models):
    code = f"""
        def rate(age, service):
            {given} = service.explain([age])
            print(service.bands.classify({given}))
        """
    folder.write("serve.py", code)
    assert len(folder.report()["models"]) == models
