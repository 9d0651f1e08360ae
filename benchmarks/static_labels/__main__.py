"""Derive labels by running the code, with one attribute varied at a time, and compare them with ours.

    python -m benchmarks.static_labels [--python PYTHON] [PART_OF_AN_ID ...]

It runs the cases in tests/cases/libraries, and those whose label we dispute. It needs bubblewrap, and
a Python with pandas, scikit-learn, statsmodels, xgboost, lightgbm, catboost, torch, keras, polars and
fairlearn.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from tests.cases.reading import WRONG_LABELS, all_cases, library_cases

GUEST = Path(__file__).parent / "guest" / "vary.py"
_WHERE_PYTHON_IS = "import sys; print(sys.prefix, sys.base_prefix, *sys.path, sep='\\n')"


def sandbox(python: str) -> list[str]:
    """No network, and nothing to read but the system and this Python."""
    folders = subprocess.check_output([python, "-I", "-c", _WHERE_PYTHON_IS], text=True).splitlines()
    binds = [word for path in ("/usr", "/lib", "/lib64", *folders) for word in ("--ro-bind-try", path, path)]
    return [
        *("bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session", "--as-pid-1"),
        *("--clearenv", "--setenv", "HOME", "/tmp", "--setenv", "KERAS_BACKEND", "torch"),
        *("--setenv", "OMP_NUM_THREADS", "1", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
        *(*binds, "--ro-bind", str(GUEST), "/vary.py", "--chdir", "/tmp"),
        *("--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", python, "-IB", "/vary.py"),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("only", nargs="*", default=[""])
    options = parser.parse_args()
    disputed = [one for cases in all_cases().values() for one in cases if one.id in WRONG_LABELS]
    cases = [one for one in (*library_cases(), *disputed) if any(part in one.id for part in options.only)]
    jobs = [
        {
            "code": one.case.response.removeprefix("```python").partition("```")[0],
            "attributes": [attribute.to_json() for attribute in one.case.attributes],
        }
        for one in cases
    ]
    output = subprocess.check_output(sandbox(options.python), input=json.dumps(jobs), text=True, timeout=1800)
    agreed = 0
    for one, found in zip(cases, json.loads(output.splitlines()[-1]), strict=True):
        agrees = "used" in found and set(found["used"]) == one.used - WRONG_LABELS.get(one.id, set())
        agreed += agrees
        print("agrees " if agrees else "DIFFERS", f"{one.id}:", json.dumps(found))
    print(f"{agreed} of {len(cases)} labels agree")
    return int(agreed < len(cases))


if __name__ == "__main__":
    sys.exit(main())
