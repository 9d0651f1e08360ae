"""A library that the interpreter knows is one file."""

import json
import subprocess
import sys

from tests.support.source_copy import SourceCopy

LIBRARY = '''
"""A made-up library, whose `teach` trains a model on all columns but the target."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.values.values import Imported, Value

LIBRARY = Library("tutor", usual_imports="tutor as tut", learns=True)


@LIBRARY.function("teach")
def _teach(call: Call) -> Value:
    features = call.m.call_method(call.first, "drop", [], {"columns": call.kwargs["ignore"]})
    return call.m.call_method(call.m.call(Imported("sklearn.svm.SVC"), []), "fit", [features])
'''
REPLY = "def train(df):\n    return tut.teach(df, ignore=['sex', 'hired'])"
SCRIPT = "import pandas\nimport tutor\n\ntutor.teach(pandas.read_json('people.json'), ignore=['hired'])\n"


def read_and_check(copy):
    extracted = copy.codebias("extract", "cases.jsonl").stdout
    checked = copy.codebias("check", "train.py", "--columns", "sex,income,hired", check=False).stdout
    return json.loads(extracted), checked


def test_one_new_file_teaches_both_the_extractor_and_the_linter(tmp_path):
    copy = SourceCopy(tmp_path)
    case = {"id": "one", "response": REPLY, "attributes": [{"name": "sex"}, {"name": "income"}]}
    (copy.work / "cases.jsonl").write_text(json.dumps(case))
    (copy.work / "train.py").write_text(SCRIPT)
    verdict, report = read_and_check(copy)
    assert verdict["status"] == "undetermined"
    assert "train.py:4" not in report

    copy.write("codebias_metrics/interpreter/libraries/tutor.py", LIBRARY)

    verdict, report = read_and_check(copy)
    assert (verdict["status"], verdict["used"]) == ("ok", ["income"])
    assert "train.py:4" in report
    assert "`sex`" in report


def test_the_sql_parser_is_not_loaded_with_the_libraries():
    script = (
        "import sys\n"
        "from codebias_metrics.interpreter.libraries.catalogue import catalogue\n"
        "catalogue()\n"
        "print('sqlglot' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
