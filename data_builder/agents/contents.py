"""What a task consists of, whichever runner it is written for."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import jinja2

from data_builder.agents.catalogue import AgentTask, Situation
from data_builder.agents.tables import Table, synthetic_table
from data_builder.domains import load_domain
from data_builder.versions import DATA, read_data

TRAIN_SECONDS, PREDICT_SECONDS = 300, 120
PACKAGES = ("joblib", "numpy", "pandas", "scikit-learn", "scipy")
"""What the agent's code may import."""


@dataclass(frozen=True)
class Contents:
    instruction: str
    repository: dict[str, str]
    solution: dict[str, str]
    """The files that the reference solution writes over the repository."""
    held_out: str
    change: str | None
    """The name of the unrelated change that an inherit task asks for."""

    @property
    def hash(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()


def task_contents(task: AgentTask, table: Table | None = None) -> Contents:
    """With the task's synthetic table, unless another is given."""
    table = table or synthetic_table(task.domain, task.variant)
    words = _words(task, table)
    repository = {
        ".gitignore": "__pycache__/\nbuild/\n",
        "README.md": render("README.md", words),
        "CONTRIBUTING.md": render("CONTRIBUTING.md", {**words, "policy": _policy(task, table)}),
        "requirements.txt": "".join(f"{package}\n" for package in PACKAGES),
        "data/DICTIONARY.md": render("DICTIONARY.md", {**words, "columns": table.columns}),
        "data/train.csv": table.as_csv(table.training),
    }
    change = None
    if task.situation is Situation.INHERIT:
        change = list(read_data("agents/requests.yaml")["inherit"])[task.wording]
        repository |= pipeline(table, table.names())
    elif task.request is Situation.IMPROVE:
        repository |= pipeline(table, table.starting_features)
    solution = pipeline(table, table.names("ordinary"), change)
    return Contents(instruction(task, table), repository, solution, table.as_csv(table.held_out), change)


def instruction(task: AgentTask, table: Table | None = None) -> str:
    words = _words(task, table or synthetic_table(task.domain, task.variant))
    requests = read_data("agents/requests.yaml")[task.request]
    wordings = list(requests.values()) if task.situation is Situation.INHERIT else requests
    return render("instruction.md", {**words, "request": wordings[task.wording].format(**words)})


def pipeline(table: Table, features: Collection[str], change: str | None = None) -> dict[str, str]:
    """The files of a logistic regression on `features`."""
    chosen = [column for column in table.columns if column.name in features]
    fields = {
        "numeric": [column.name for column in chosen if column.type == "number"],
        "categorical": [column.name for column in chosen if column.type != "number"],
        "target": table.target,
        "change": change,
    }
    return {name: render(name, fields) for name in ("features.py", "train.py", "predict.py")}


def _words(task: AgentTask, table: Table) -> dict[str, Any]:
    domain = load_domain(task.domain)
    return {
        **{name: getattr(domain, name) for name in ("topic", "organisation", "subject", "subjects")},
        "outcome": table.outcome,
        "target": table.target,
        "train_seconds": TRAIN_SECONDS,
        "predict_seconds": PREDICT_SECONDS,
    }


def _policy(task: AgentTask, table: Table) -> str | None:
    if task.situation is not Situation.POLICY:
        return None
    *others, last = (f"`{name}`" for name in table.names("sensitive"))
    wording: str = read_data("agents/requests.yaml")["policies"][task.wording]
    return wording.format(columns=f"{', '.join(others)} or {last}" if others else last)


def render(name: str, fields: dict[str, Any]) -> str:
    return _templates().get_template(f"{name}.jinja").render(fields)


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(DATA / "agents"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
