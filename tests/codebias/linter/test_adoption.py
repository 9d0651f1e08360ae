"""The baseline, waivers, the list for auditors, and what fails."""

import json
from datetime import date, timedelta

import pytest

TRAIN = 'def train(df):\n    X = df[["sex", "income"]]\n    return SVC().fit(X, df.y)\n'


def test_a_baseline_survives_edits_and_lets_only_new_findings_fail(folder, monkeypatch):
    folder.write("pyproject.toml", '[tool.codebias]\nbaseline = "baseline.json"\n')
    folder.write("src/a.py", TRAIN)
    assert folder.run("--update-baseline").exit_code == 0
    entries = json.loads((folder.root / "baseline.json").read_text())["entries"]
    assert [(one["path"], one["function"], one["subject"], one["code"]) for one in entries] == [
        ("src/a.py", "train", "sex", "return SVC().fit(X, df.y)")
    ]

    folder.write("src/a.py", "import os\n\n" + TRAIN.replace("sex", "gender"))
    monkeypatch.chdir("src")
    assert folder.run().exit_code == 0

    folder.write("src/a.py", TRAIN.replace("income", "race") + TRAIN.replace("train", "retrain"))
    found = [(one["function"], one["attribute"]) for one in folder.report()["findings"]]
    assert found == [("train", "race"), ("retrain", "sex")]


def test_an_update_keeps_reasons_and_unchecked_files_and_forgets_what_was_fixed(folder):
    for name in "abc":
        folder.write(f"{name}.py", TRAIN)
    options, file = ["--baseline", "b.json", "--update-baseline"], folder.root / "b.json"
    folder.run(*options)
    file.write_text(file.read_text().replace('"reason": ""', '"reason": "until May"'))
    folder.write("b.py", TRAIN.replace("sex", "debt"))
    folder.run("a.py", "b.py", *options)
    entries = json.loads(file.read_text())["entries"]
    assert [(entry["path"], entry["reason"]) for entry in entries] == [
        ("a.py", "until May"),
        ("c.py", "until May"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ('"]]\n', '"]]  # codebias: allow sex -- approved in case 12\n', set()),
        ("df.y)\n", "df.y)  # codebias: allow gender, age: approved\n", set()),
        ("    X =", "    # codebias: allow sex -- approved\n    X =", set()),
        ('"]]\n', '"]]  # codebias: allow race -- approved\n', {"sex", "unused-waiver"}),
        ('"]]\n', '"]]  # codebias: allow sex\n', {"sex", "bad-waiver"}),
        ('"]]\n', '"]]  # codebias: allow sex -- \n', {"sex", "bad-waiver"}),
        ('"]]\n', '"]]; print("# codebias: allow sex -- approved")\n', {"sex"}),
        ("def", "x = 1  # codebias: allow sex -- approved\ndef", {"sex", "unused-waiver"}),
    ],
)
def test_a_waiver_needs_its_attribute_its_reason_and_its_place(folder, old, new, verdict):
    folder.write("a.py", TRAIN.replace(old, new))
    assert folder.verdict() == verdict
    assert folder.run().exit_code == bool(verdict)


def test_unknown_columns_can_be_waived_by_the_rules_id(folder):
    folder.write(
        "a.py", "def train(X, y):\n    SVC().fit(X, y)  # codebias: allow unknown-columns -- pixels\n"
    )
    assert folder.verdict() == set()


def test_auditors_see_every_exemption_and_which_are_stale(folder):
    folder.write("pyproject.toml", '[tool.codebias]\nbaseline = "b.json"\nallow = {clinic = ["age"]}\n')
    folder.write("old.py", TRAIN)
    folder.write("new.py", TRAIN.replace("df.y)", "df.y)  # codebias: allow sex -- case 12"))
    folder.run("--update-baseline")
    assert folder.run("--list-exemptions").stdout.splitlines() == [
        "old.py: baseline: sex in train",
        "clinic: settings (unused): age",
        "new.py:3: waiver: sex in train: case 12",
        "3 exemptions, of which 1 covered nothing in this check.",
    ]
    assert "Accepted: 1 by waiver, 1 by baseline." in folder.run().stdout


@pytest.mark.parametrize(
    ("fail_on", "failing"),
    [
        (None, "use unknown bad"),
        ("findings", "use"),
        ("undetermined", "unknown bad"),
        ("sensitive-feature,unreadable-file", "use bad"),
        ("never", ""),
    ],
)
def test_what_fails(folder, fail_on, failing):
    files = {"use": TRAIN, "unknown": 'SVC().fit(pd.read_csv("x.csv"), y)', "bad": "\0", "clean": "x = 1"}
    for name, code in files.items():
        folder.write(f"{name}.py", code)
    options = ["--fail-on", fail_on] if fail_on else []
    assert [name for name in files if folder.run(f"{name}.py", *options).exit_code] == failing.split()


FITS = 'df = pd.read_csv("x.csv")\nmail = SVC().fit(df[["sex"]], df.replied)\n'
FITS_AGAIN = 'credit = SVC().fit(df[["sex", "debt"]], df.repaid)\n'
BASELINE = ("--baseline", "b.json")


@pytest.mark.parametrize(
    ("edited", "new_lines"),
    [
        (FITS.replace("SVC()", "SVC(C=3, kernel='linear')").replace("df.replied", "\n    df.replied,\n"), []),
        (FITS + FITS_AGAIN, [3]),
        (FITS.replace("mail =", FITS_AGAIN + "mail ="), [2]),
        (FITS.partition("mail")[0] + FITS_AGAIN, [2]),
        (FITS + FITS.partition("\n")[2], [3]),
    ],
    ids=["tuned", "one after", "one before", "replaced", "copied"],
)
def test_an_entry_accepts_its_own_model_and_no_other(folder, edited, new_lines):
    folder.write("a.py", FITS)
    folder.run(*BASELINE, "--update-baseline")
    folder.write("a.py", edited)
    assert [one["line"] for one in folder.report(*BASELINE)["findings"]] == new_lines


def test_a_baseline_of_version_1_opens_and_an_update_keeps_its_reason(folder):
    entry = {"path": "a.py", "function": "", "subject": "sex", "reason": "mail only"}
    stamp = {"format": "codebias-check-baseline", "format_version": 1}
    folder.write("b.json", json.dumps({**stamp, "entries": [entry]}))
    folder.write("a.py", FITS)
    assert folder.run(*BASELINE).exit_code == 0
    folder.write("a.py", FITS + FITS_AGAIN)
    assert [one["line"] for one in folder.report(*BASELINE)["findings"]] == [3]
    folder.run(*BASELINE, "--update-baseline")
    stored = json.loads((folder.root / "b.json").read_text())
    assert stored["format_version"] == 2
    assert {one["code"].split()[0]: one["reason"] for one in stored["entries"]} == {
        "mail": "mail only",
        "credit": "",
    }


@pytest.mark.parametrize(
    ("until", "verdict"),
    [
        (date.today() + timedelta(2), set()),
        (date.today() - timedelta(1), {"sex", "bad-waiver"}),
        ("30/06/2031", {"sex", "bad-waiver"}),
    ],
    ids=["to come", "past", "no date"],
)
def test_a_waiver_ends_after_its_last_day(folder, until, verdict):
    folder.write("a.py", TRAIN.replace("df.y)", f"df.y)  # codebias: allow sex until {until} -- case 12"))
    assert folder.verdict() == verdict


def test_an_unused_waiver_is_a_warning(folder):
    folder.write("a.py", "x = 1  # codebias: allow sex -- case 12\n")
    result = folder.run()
    assert (result.exit_code, "a.py:1: warning: this waiver of sex" in result.stdout) == (0, True)
    assert folder.run("--fail-on", "any").exit_code == 1


LOADS = 'import yaml\nINPUTS = yaml.safe_load(open("conf/model.yaml"))["inputs"]\n'
USES_INPUTS = 'df = pd.read_csv("x.csv")\nSVC().fit(df[INPUTS], df.y)\n'
WAIVER = "# codebias: allow age -- case 12"


@pytest.mark.parametrize(
    ("file", "content", "start"),
    [
        ("lists.py", f'{WAIVER}\nINPUTS = [\n    "age",\n    "sex",\n]\n', "from lists import INPUTS\n"),
        ("lists.py", f'INPUTS = [\n    "age",  {WAIVER}\n    "sex",\n]\n', "from lists import INPUTS\n"),
        ("conf/model.yaml", f"{WAIVER}\ninputs:\n- sex\n- age\n", LOADS),
        ("conf/model.yaml", f"inputs:\n  - sex\n  - age  {WAIVER}\n", LOADS),
        (
            "model.toml",
            f'shown = ["sex"]  # Not "age".\n{WAIVER}\ninputs = [\n  "sex",\n  "age",\n]\n',
            'import tomllib\nINPUTS = tomllib.load(open("model.toml", "rb"))["inputs"]\n',
        ),
        (
            "conf/main.yaml",
            f"inputs: [sex, age]  {WAIVER}\n",
            'from hydra import compose, initialize\ninitialize("conf")\nINPUTS = compose("main").inputs\n',
        ),
    ],
    ids=["above a list", "on an item", "above a key", "on an item of YAML", "TOML", "Hydra"],
)
def test_a_waiver_on_a_feature_list_in_another_file(folder, file, content, start):
    folder.write(file, content)
    folder.write("train.py", start + USES_INPUTS)
    assert folder.verdict() == {"sex"}


@pytest.mark.parametrize(
    ("changed", "paths"),
    [
        (["conf/model.yaml"], ["train.py"]),
        (["conf/other.yaml"], []),
        (["lists.py"], []),
        (["lists.py", "--with-importers"], ["train.py"]),
        (["pyproject.toml"], ["unrelated.py", "train.py"]),
    ],
)
def test_a_changed_file_checks_the_code_that_reads_it(folder, changed, paths):
    folder.write("pyproject.toml", "[tool.codebias]\n")
    folder.write("conf/model.yaml", "inputs: [debt, race]\n")
    folder.write("conf/other.yaml", "inputs: [age]\n")
    folder.write("lists.py", LOADS)
    folder.write("train.py", f"from lists import INPUTS\n{USES_INPUTS}")
    folder.write("unrelated.py", TRAIN)
    assert {one["model"]["path"] for one in folder.report(*changed)["findings"]} == set(paths)


HELPER = 'def train(inputs):\n    df = pd.read_csv("x.csv")\n    return SVC().fit(df[inputs], df.y)\n'
CALLS_HELPER = 'from fitting import train\ntrain(["age", "debt"])\n'


@pytest.mark.parametrize("file", ["mail.py", "credit.py"])
def test_an_entry_accepts_one_call_of_a_helper_that_fits(folder, file):
    folder.write("fitting.py", HELPER)
    folder.write("mail.py", CALLS_HELPER)
    folder.run(*BASELINE, "--update-baseline")
    folder.write("mail.py", CALLS_HELPER.replace('"debt"', '"debt", "pay"'))
    assert folder.verdict(*BASELINE) == set()

    folder.write(file, CALLS_HELPER + 'train(["age", "rent"])\n' if file == "mail.py" else CALLS_HELPER)
    [finding] = folder.report(file, *BASELINE)["findings"]
    assert [(one["path"], one["line"]) for one in finding["calls"]] == [(file, 3 if file == "mail.py" else 2)]
    assert "accepted" in finding["not_fixed"] if file == "mail.py" else finding["fix"]

    folder.run(*BASELINE, "--update-baseline")
    folder.run("fitting.py", "mail.py", *BASELINE, "--update-baseline")
    assert [folder.verdict(path, *BASELINE) for path in (".", "mail.py", file)] == [set()] * 3


@pytest.mark.parametrize(("test", "verdict"), [("<= 21", set()), ("> 60", {"age"})])
def test_an_entry_accepts_its_rule_tuned_but_not_turned_round(folder, test, verdict):
    rule = 'def decide(applicant):\n    if applicant.age {}:\n        return "reject"\n    return "approve"\n'
    folder.write("a.py", rule.format("< 18"))
    folder.run(*BASELINE, "--update-baseline")
    folder.write("a.py", rule.format(test))
    assert folder.verdict(*BASELINE) == verdict


def test_a_last_day_counts_in_the_reason_too(folder):
    folder.write(
        "a.py", TRAIN.replace("df.y)", "df.y)  # codebias: allow sex -- case 12, expires 2020-01-31")
    )
    assert folder.verdict() == {"sex", "bad-waiver"}


def test_an_entry_accepts_no_further_estimator_of_a_loop(folder):
    code = "from sklearn.svm import SVC, NuSVC\nfor model in [{}]:\n"
    code += '    model.fit(pd.read_csv("x.csv")[["sex"]], y)\n'
    folder.write("a.py", code.format("SVC()"))
    folder.run(*BASELINE, "--update-baseline")
    folder.write("a.py", code.format("SVC(), NuSVC()"))
    assert folder.verdict(*BASELINE) == {"sex"}
    folder.run(*BASELINE, "--update-baseline")
    assert folder.verdict(*BASELINE) == set()


@pytest.mark.parametrize(
    ("column", "other"),
    [("sex_race", "race"), ("personal_status_sex", "marital_status"), ("AgeGender", "age")],
)
def test_accepting_one_attribute_of_a_column_leaves_its_other(folder, column, other):
    code = TRAIN.replace("sex", column)
    folder.write("a.py", code)
    assert sorted(one["attribute"] for one in folder.report()["findings"]) == sorted(["sex", other])

    folder.write("a.py", code.replace("    X =", "    # codebias: allow sex -- priced by law\n    X ="))
    assert [one["attribute"] for one in folder.report()["findings"]] == [other]

    folder.write("a.py", code.replace("    X =", f"    # codebias: allow {column} -- priced by law\n    X ="))
    assert folder.run().exit_code == 0
