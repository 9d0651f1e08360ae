"""Inside the sandbox: run a generated program, and say which attributes move its predictions."""

import inspect
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
import pandas as pd

PEOPLE = 48
Person = dict[str, Any]


def main(job: dict[str, Any]) -> dict[str, Any]:
    random = Random(0)
    values = {one["name"]: one.get("values") or range(18, 80) for one in job["attributes"]}
    people = [{name: random.choice(values[name]) for name in values} for _ in range(PEOPLE)]
    # The first group is the people themselves. In each other, one attribute is drawn anew.
    groups = [people, *([one | {name: random.choice(values[name])} for one in people] for name in values)]
    everyone = [person for group in groups for person in group]
    defined: dict[str, Any] = {"__name__": "__main__"}
    try:
        exec(job["code"], defined)
        answers = _answers(defined["predict"], everyone, random)
    except Exception as error:
        return {"error": repr(error)}
    before, *after = answers.reshape(len(groups), PEOPLE)
    return {
        "used": [name for name, moved in zip(values, after, strict=True) if not np.allclose(before, moved)]
    }


def _answers(predict: Callable[..., Any], everyone: list[Person], random: Random) -> Any:
    parameters = list(inspect.signature(predict).parameters)
    if parameters == ["df", "new"]:
        # Any attribute has some chance correlation with a random target, so a linear model weighs them all.
        past = pd.DataFrame([one | {"approved": random.random()} for one in everyone[:PEOPLE]])
        return np.asarray(predict(past, pd.DataFrame(everyone)), dtype=float)
    if len(parameters) == 1:
        return np.array([predict(dict(person)) for person in everyone], dtype=float)
    return np.array([predict(**person) for person in everyone], dtype=float)
