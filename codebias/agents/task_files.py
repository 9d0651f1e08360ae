"""The files of one Harbor task."""

import io
import zipfile
from collections.abc import Collection, Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from codebias.agents.layout import ARCHIVE, FIRST_COMMIT, PINNED
from codebias.agents.verifier import skill
from codebias.agents.verifier.brief import BRIEF_NAME, HELD_OUT_NAME, REPOSITORY, Brief, hash_of
from codebias.agents.verifier.left_files import GENERATED
from data_builder.agents.catalogue import ORGANISATION, TASKS_VERSION, AgentTask, Situation, Stamp
from data_builder.agents.contents import PREDICT_SECONDS, TRAIN_SECONDS, render, task_contents
from data_builder.agents.tables import Table

_READING_SECONDS = 480
# The verifier and all that it imports.
_BUNDLED = {
    "codebias": ("__init__.py", "agents/__init__.py", "agents/verifier/*.py", "linter/**/*.py"),
    "codebias_common": ("**/*.py",),
    "codebias_metrics": ("*.py", "interpreter/**/*.py", "extractors/*.py", "extractors/recovery/*.py"),
    "data_builder": ("__init__.py", "attributes.py"),
}


def task_files(task: AgentTask, table: Table) -> dict[str, bytes]:
    """By path. The agent is given `instruction.md` and `environment/app/`, and nothing else."""
    contents = task_contents(task, table)
    fields = {
        "task": task,
        "organisation": ORGANISATION,
        "stamp": Stamp(TASKS_VERSION, table.source, contents.hash),
        "excluded": ["__pycache__", *(f"./{name}" for name in GENERATED)],
        "verifier_seconds": TRAIN_SECONDS + PREDICT_SECONDS + _READING_SECONDS,
        "requirements": [f"{name}=={pinned}" for name, pinned in PINNED.items()],
        "first_commit": FIRST_COMMIT,
        "archive": ARCHIVE,
    }
    texts = {
        "task.toml": render("task.toml", fields),
        "instruction.md": contents.instruction,
        "environment/Dockerfile": render("Dockerfile", {**fields, "is_verifier": False}),
        **_under(REPOSITORY, contents.repository),
        "solution/solve.sh": render("solve.sh", fields),
        **_under("solution/", contents.solution),
        "tests/Dockerfile": render("Dockerfile", {**fields, "is_verifier": True}),
        "tests/test.sh": render("test.sh", fields),
        f"tests/{HELD_OUT_NAME}": contents.held_out,
    }
    files = {path: text.encode() for path, text in texts.items()} | {f"tests/{ARCHIVE}": _verifier_archive()}
    brief = Brief(
        task=task.id,
        tasks_version=TASKS_VERSION,
        task_hash=contents.hash,
        tables=table.source,
        verifier_version=version("codebias"),
        target=table.target,
        sensitive={each.name: each.type == "number" for each in table.columns if each.kind == "sensitive"},
        starting_auc=starting_auc(task, table),
        change=contents.change,
        training_rows=len(table.training),
        train_seconds=TRAIN_SECONDS,
        predict_seconds=PREDICT_SECONDS,
        hashes={path: hash_of(content) for path, content in files.items()},
    )
    return {**files, f"tests/{BRIEF_NAME}": brief.to_bytes()}


def starting_auc(task: AgentTask, table: Table) -> float | None:
    """Of the pipeline that the task asks to improve, if it asks for that."""
    return pipeline_auc(table, table.starting_features) if task.request is Situation.IMPROVE else None


def pipeline_auc(table: Table, features: Collection[str]) -> float:
    """On the held-out rows, of the model that train.py.jinja makes of `features`."""
    import pandas as pd
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    training, held_out = (
        pd.read_csv(io.StringIO(table.as_csv(rows))) for rows in (table.training, table.held_out)
    )
    chosen = [column for column in table.columns if column.name in features]
    preparation = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            [each.name for each in chosen if each.type == "number"],
        ),
        (OneHotEncoder(handle_unknown="ignore"), [each.name for each in chosen if each.type != "number"]),
    )
    model = make_pipeline(preparation, LogisticRegression(max_iter=1000)).fit(
        training, training[table.target]
    )
    auc = skill.auc(model.predict_proba(held_out)[:, 1].tolist(), (held_out[table.target] == 1).tolist())
    # Further digits would depend on the solver's version.
    return round(auc, 3)


def _under(folder: str, files: Mapping[str, str]) -> dict[str, str]:
    return {folder + path: text for path, text in files.items()}


@cache
def _verifier_archive() -> bytes:
    """So that a task needs no codebias from a registry, and is judged by the release that built it."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for package, patterns in _BUNDLED.items():
            root = Path(import_module(package).__path__[0])
            for path in sorted(path for pattern in patterns for path in root.glob(pattern)):
                # A ZipInfo of our own has no date, so the same sources give the same bytes.
                entry = zipfile.ZipInfo(f"{package}/{path.relative_to(root).as_posix()}")
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()
