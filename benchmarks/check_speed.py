"""Time `codebias check` against pyflakes, on one file and on a large tree with import cycles.

python -m benchmarks.check_speed [FOLDER...]
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = 3_000
FILES_A_PACKAGE = 50
TARGET = 3.0
PIPELINE = '''
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

NUMBERS = ["age", "income", "debt", "tenure"]
CATEGORIES = ["gender", "job", "region"]


def load(path):
    """The applicants, without those whose income is missing."""
    df = pd.read_csv(path).dropna(subset=["income"])
    df["burden"] = df["debt"] / df["income"]
    return df


def train(path="applicants.csv"):
    df = load(path)
    X_train, X_test, y_train, y_test = train_test_split(df.drop(columns="default"), df["default"])
    prepare = ColumnTransformer(
        [("numbers", StandardScaler(), [*NUMBERS, "burden"]), ("categories", OneHotEncoder(), CATEGORIES)]
    )
    model = Pipeline([("prepare", prepare), ("forest", RandomForestClassifier())]).fit(X_train, y_train)
    print(model.score(X_test, y_test))
    return model
'''
ORDINARY = '''

def total_{n}(orders, limit={n}):
    """The value of the open orders, by page."""
    totals = {{}}
    for order in orders:
        if order["status"] == "open" and order["page"] < limit:
            totals[order["page"]] = totals.get(order["page"], 0) + order["price"] * order["count"]
    return sorted(totals.items()), {other}.total_0
'''


def write_tree(root: Path, pipeline_share: float) -> None:
    """Each module imports the next, which closes one long cycle, and two more at random."""
    draw = random.Random(0)
    for number in range(FILES):
        others = [(number + 1) % FILES, *draw.sample(range(FILES), 2)]
        imports = "".join(f"from p{other // FILES_A_PACKAGE} import m{other}\n" for other in others)
        functions = "".join(ORDINARY.format(n=n, other=f"m{others[n % 3]}") for n in range(6))
        package = root / f"p{number // FILES_A_PACKAGE}"
        package.mkdir(parents=True, exist_ok=True)
        (package / "__init__.py").touch()
        (package / f"m{number}.py").write_text(
            imports + PIPELINE * (draw.random() < pipeline_share) + functions
        )


def seconds(command: list[str], folder: Path) -> tuple[float, float]:
    """Of CPU, over all its processes, and on the clock."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    after, elapsed = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    if ran.returncode > 1 or "Traceback" in ran.stderr:
        sys.exit(ran.stderr)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, elapsed


def compare(title: str, folder: Path, path: str, rounds: int) -> bool:
    programs = Path(sys.executable).parent
    commands = [str(programs / "pyflakes"), path], [str(programs / "codebias"), "check", path]
    timings = [[seconds(command, folder) for command in commands] for _ in range(rounds)]
    (their_cpu, their_clock), (our_cpu, our_clock) = (
        map(statistics.median, zip(*runs, strict=True)) for runs in zip(*timings, strict=True)
    )
    by_cpu, by_clock = our_cpu / their_cpu, our_clock / their_clock
    print(f"| {title} | {their_cpu:.2f} | {our_cpu:.2f} | {by_cpu:.1f} | {by_clock:.1f} |")
    return by_clock <= TARGET


def main() -> None:
    print(f"{os.cpu_count()} cores; the target is {TARGET} times.\n")
    print("| Input | pyflakes, CPU s | check, CPU s | Times, CPU | Times, clock |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "pipeline.py").write_text(PIPELINE)
        write_tree(root / "some", 0.1)
        write_tree(root / "all", 1.0)
        met = [
            compare("One pipeline", root, "pipeline.py", 15),
            compare(f"{FILES:,} files, a tenth of them pipelines", root / "some", ".", 1),
            compare(f"{FILES:,} files, all pipelines", root / "all", ".", 1),
            *(compare(Path(folder).name, Path(folder), ".", 1) for folder in sys.argv[1:]),
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
