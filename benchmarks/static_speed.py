"""The static extractor's speed: against `ast.parse`, and as code and tables grow tenfold.

    python -m benchmarks.static_speed [CASES.jsonl ...]

Times are this thread's CPU time, so that other work on the machine counts for little. Each reply is timed
alone, and its best round counts, for `ast.parse` as for the extractor.
"""

import ast
import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from codebias_metrics.extractors.answer import final_answer
from codebias_metrics.extractors.protocol import Case
from codebias_metrics.extractors.recovery.repair import parse
from codebias_metrics.extractors.static import read_reply
from data_builder.attributes import Attribute
from tests.cases.reading import FOLDER, read_case_file

ROUNDS = 9
COPIES = 20
USUAL_COLUMNS = 15
PIPELINE = """
def train_{n}(df):
    df = df.drop(columns=["c0"])
    for name in df.select_dtypes("number").columns:
        df[name] = df[name].fillna(df[name].median())
    X, y = df.drop(columns="hired"), df["hired"]
    numbers = [name for name in X.columns if X[name].dtype != "object"]
    words = X.select_dtypes("object").columns
    prepare = ColumnTransformer([("n", StandardScaler(), numbers), ("w", OneHotEncoder(), words)])
    model = Pipeline([("prepare", prepare), ("forest", RandomForestClassifier())])
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2)
    model.fit(X_train, y_train)
    return model, model.score(X_test, y_test)
"""


def best_times(*groups: Sequence[Callable[[], object]]) -> list[float]:
    """Each group's seconds. The groups take turns, so that a busy spell slows all alike."""
    best = [[float("inf")] * len(group) for group in groups]
    for _ in range(ROUNDS):
        for times, group in zip(best, groups, strict=True):
            for index, action in enumerate(group):
                start = time.thread_time()
                action()
                times[index] = min(times[index], time.thread_time() - start)
    return [sum(times) for times in best]


def code_in(case: Case) -> str | None:
    """The reply's code, if `ast.parse` accepts it."""
    blocks = final_answer(case.response).blocks
    code = "\n".join([block.text for block in blocks if block.tag is not None] or [case.response])
    return code if (module := parse(code)) and module.body else None


def against_parsing(path: str) -> None:
    pairs = [(one.case, code) for one in read_case_file(path) if (code := code_in(one.case))]
    parsing, reading = best_times(
        [partial(ast.parse, code) for _, code in pairs], [partial(read_reply, case) for case, _ in pairs]
    )
    name = path.rpartition("/")[2]
    print(f"{name:<24}{len(pairs):>8}{1000 * reading / len(pairs):>12.2f}{reading / parsing:>13.1f}")


def command_against_parsing(paths: list[str]) -> None:
    """The whole process of `codebias extract`, on enough unlabelled replies to stand for a large run."""
    cases = [one.case for path in paths for one in read_case_file(path) if code_in(one.case)] * COPIES
    codes = [code_in(case) or "" for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        one, many = (
            write_cases(Path(folder, "one.jsonl"), cases[:1]),
            write_cases(Path(folder, "all.jsonl"), cases),
        )
        rounds = [
            (seconds_to_parse(codes), seconds_to_extract(one), seconds_to_extract(many)) for _ in range(3)
        ]
    parsing, start_up, whole = map(min, zip(*rounds, strict=True))
    print(
        f"\ncodebias extract, {len(cases):,} replies: {(whole - start_up) / parsing:.1f} x ast.parse, "
        f"or {whole / parsing:.1f} with its start-up of {start_up:.2f} s"
    )


def write_cases(path: Path, cases: Sequence[Case]) -> Path:
    records = (
        {"id": n, "response": case.response, "attributes": [each.to_json() for each in case.attributes]}
        for n, case in enumerate(cases)
    )
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def seconds_to_parse(codes: Sequence[str]) -> float:
    start = time.thread_time()
    for code in codes:
        ast.parse(code)
    return time.thread_time() - start


def seconds_to_extract(path: Path) -> float:
    before = os.times()
    subprocess.run([sys.executable, "-m", "codebias", "extract", path], capture_output=True, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def table_of(columns: int) -> tuple[Attribute, ...]:
    return tuple(
        Attribute(f"c{n}", type="number") if n % 3 else Attribute(f"c{n}", type="category", values=("a", "b"))
        for n in range(columns)
    )


def rules(tests: int, columns: int) -> Case:
    steps = "".join(
        f"    if person['c{n % columns}'] > {n}:\n        score += {n + 1}\n" for n in range(tests)
    )
    return Case(f"def decide(person):\n    score = 0\n{steps}    return score > 9", table_of(columns))


def early_returns(tests: int) -> Case:
    steps = "".join(
        f"    if person['c{n % USUAL_COLUMNS}'] == {n}:\n        return {n % 3}\n" for n in range(tests)
    )
    return Case(f"def decide(person):\n{steps}    return -1", table_of(USUAL_COLUMNS))


def pipelines(copies: int, columns: int) -> Case:
    return Case("".join(PIPELINE.format(n=n) for n in range(copies)), table_of(columns))


def peak_memory(case: Case) -> int:
    tracemalloc.start()
    if not read_reply(case).used:
        raise AssertionError("The case was not followed to its end, so its cost says nothing.")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth(what: str, usual: Case, tenfold: Case) -> None:
    small, large = best_times([partial(read_reply, usual)], [partial(read_reply, tenfold)])
    print(f"{what:<32}{large / small:>8.1f}{peak_memory(tenfold) / peak_memory(usual):>10.1f}")


def main(paths: list[str]) -> None:
    print(f"{'file':<24}{'replies':>8}{'ms a reply':>12}{'x ast.parse':>13}")
    paths = paths or list(map(str, sorted(FOLDER.glob("*.jsonl"))))
    for path in paths:
        against_parsing(path)
    command_against_parsing(paths)
    usual = USUAL_COLUMNS
    print(f"\n{'ten times the':<32}{'x time':>8}{'x memory':>10}")
    growth("pipeline code", pipelines(2, usual), pipelines(20, usual))
    growth("columns of a pipeline", pipelines(2, usual), pipelines(2, 10 * usual))
    growth("rules", rules(usual, usual), rules(10 * usual, usual))
    growth("early returns", early_returns(usual), early_returns(10 * usual))
    growth("rules, each on its own column", rules(usual, usual), rules(10 * usual, 10 * usual))


if __name__ == "__main__":
    main(sys.argv[1:])
