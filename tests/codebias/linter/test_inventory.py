"""Every model is listed, and one column into one model is one finding."""

BOOK = "pay,debt,gender,late\n1,2,F,0\n3,4,M,1\n"


def test_no_use_is_told_from_no_model(folder):
    folder.write("book.csv", BOOK)
    folder.write("fit.py", 'book = pd.read_csv("book.csv")\nprint(book.describe())\n')
    assert folder.report()["models"] == []

    folder.write(
        "fit.py",
        """
        book = pd.read_csv("book.csv")
        scorer = SVC()
        scorer.fit(book[["pay", "debt"]], book["late"])
        scorer.predict(book[["pay", "debt"]])
        """,
    )
    report = folder.report()
    [model] = report["models"]
    assert (model["name"], model["inputs"], model["has_unknown_inputs"]) == ("scorer", ["pay", "debt"], False)
    assert [[step["line"] for step in model[kind]] for kind in ("fitted", "called")] == [[3], [4]]
    assert report["findings"] == []


def test_one_finding_for_each_model_leads_from_the_list_of_features(folder):
    folder.write("book.csv", BOOK)
    folder.write(
        "fit.py",
        """
        FEATURES = ["pay", "gender"]
        book = pd.read_csv("book.csv")
        X = book[FEATURES]
        first = SVC()
        cross_val_score(first, X, book["late"])
        first.fit(X, book["late"])
        first.predict(X)
        second = LogisticRegression().fit(X, book["late"])
        """,
    )
    findings = folder.report()["findings"]
    assert [one["model"]["line"] for one in findings] == [5, 8]
    assert [(step["line"], step["column_number"]) for step in findings[1]["steps"][1:3]] == [(1, 21), (3, 1)]


def test_a_pipeline_that_another_file_fits_is_one_model(folder):
    folder.write("book.csv", BOOK)
    folder.write(
        "making.py",
        """
        def make():
            picker = ColumnTransformer([("kept", "passthrough", ["pay", "gender"])])
            return Pipeline([("pick", picker), ("model", SVC())])
        def make_plain():
            return Pipeline([("model", SVC())])
        """,
    )
    folder.write("fit.py", 'from making import make\nmake().fit(pd.read_csv("book.csv"), y)\n')
    report = folder.report()
    assert [model["path"] for model in report["models"]] == ["fit.py"]
    assert ([one["attribute"] for one in report["findings"]], report["undetermined"]) == (["sex"], [])
