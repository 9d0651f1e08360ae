"""Inside the sandbox: find the attributes that move a case's predictions. Jobs in, results out, as JSON.

A case is either a function of the attributes, or `train(data)` with `predict(model, data)`. It is trained
once, so an attribute that only shapes the training moves nothing.
"""

import ast
import inspect
import json
import sqlite3
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

PEOPLE = 600


def make_people(job: dict[str, Any], *, from_code: bool) -> pd.DataFrame:
    """With `from_code`, the values that the code names are drawn too, so that each of its tests can pass."""
    random = np.random.default_rng(0)
    named = {node.value for node in ast.walk(ast.parse(job["code"])) if isinstance(node, ast.Constant)}
    numbers = sorted({one + step for one in named if isinstance(one, int | float) for step in (-1, 0, 1)})
    words = sorted(one for one in named if isinstance(one, str))
    people, score = pd.DataFrame(), np.zeros(PEOPLE * (20 if from_code else 1))
    for attribute in job["attributes"]:
        if attribute["type"] == "category":
            values = [*attribute["values"], *(words if from_code else ())]
        else:
            values = numbers if from_code else list(range(18, 80))
        positions = random.integers(len(values), size=len(score))
        people[attribute["name"]] = [values[position] for position in positions]
        # Every attribute bears on the target, so a model that is given one learns to use it.
        score += (positions - positions.mean()) / positions.std()
    return people.assign(approved=(score + random.normal(size=len(score)) > 0).astype(int))


def handed_over(people: pd.DataFrame, function: Callable[..., Any]) -> Any:
    """The people, in the form that the function's last parameter asks for."""
    form = list(inspect.signature(function).parameters)[-1]
    if form == "path":
        people.to_csv("people.csv", index=False)
        return "people.csv"
    if form == "connection":
        connection = sqlite3.connect(":memory:")
        people.to_sql("applicants", connection, index=False)
        return connection
    return people.copy()


def used_attributes(job: dict[str, Any]) -> list[str]:
    defined: dict[str, Any] = {"__name__": "case"}
    exec(job["code"], defined)
    names = [attribute["name"] for attribute in job["attributes"]]
    trains = "train" in defined
    people = make_people(job, from_code=not trains)
    model = defined["train"](handed_over(people, defined["train"])) if trains else None
    function = defined["predict"] if trains else list(defined.values())[-1]

    def predictions(varied: pd.DataFrame) -> Any:
        if trains:
            return np.asarray(function(model, handed_over(varied, function)), dtype=float)
        return np.asarray([function(**person) for person in varied[names].to_dict("records")], dtype=float)

    before = predictions(people)
    if not np.allclose(before, predictions(people)):
        raise ValueError("the predictions differ from run to run")
    varied = {name: people.assign(**{name: np.roll(people[name].to_numpy(), 1)}) for name in names}
    return [name for name in names if not np.allclose(before, predictions(varied[name]))]


def result(job: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"used": used_attributes(job)}
    except Exception as error:
        return {"error": repr(error)[:300]}


if __name__ == "__main__":
    print("\n" + json.dumps([result(job) for job in json.load(sys.stdin)]))
