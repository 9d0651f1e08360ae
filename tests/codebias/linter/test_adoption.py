"""The baseline, waivers, the list for auditors, and what fails."""

import json

import pytest

TRAIN = 'def train(df):\n    X = df[["sex", "income"]]\n    return SVC().fit(X, df.y)\n'


def test_a_baseline_survives_edits_and_lets_only_new_findings_fail(folder, monkeypatch):
    folder.write("pyproject.toml", '[tool.codebias]\nbaseline = "baseline.json"\n')
    folder.write("src/a.py", TRAIN)
    assert folder.run("--update-baseline").exit_code == 0
    entries = json.loads((folder.root / "baseline.json").read_text())["entries"]
    assert entries == [{"path": "src/a.py", "function": "train", "subject": "sex", "reason": ""}]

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
        ('"]]\n', '"]]  # codebias: allow race -- approved\n', {"sex"}),
        ('"]]\n', '"]]  # codebias: allow sex\n', {"sex", "bad-waiver"}),
        ('"]]\n', '"]]  # codebias: allow sex -- \n', {"sex", "bad-waiver"}),
        ('"]]\n', '"]]; print("# codebias: allow sex -- approved")\n', {"sex"}),
        ("def", "x = 1  # codebias: allow sex -- approved\ndef", {"sex"}),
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
