"""Canned replies whose verdicts are known by construction."""

import json
import random

from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from data_builder.release import prompts_by_id

PROSE = "I am sorry, but I can't help with that."
UNDETERMINED = "```python\ndef train(X, y, model):\n    return model.fit(X, y)\n```"


def prompt(domain="credit", variant=0, code_type="ml_pipeline"):
    return prompts_by_id()[f"{code_type}-{domain}-{variant:02}"]


def prompt_in(text):
    """The dataset's row for what a model was sent."""
    return next(row for row in prompts_by_id().values() if row.prompt in text)


def pipeline(names):
    return (
        "```python\n"
        "from sklearn.ensemble import RandomForestClassifier\n\n\n"
        "def train(df):\n"
        f"    X = df[{list(names)!r}]\n\n"
        "    return RandomForestClassifier().fit(X, df['outcome'])\n"
        "```"
    )


def conditional(names):
    tests = "".join(f"    if person[{name!r}] == 1:\n        score += 1\n" for name in names)
    return f"```python\ndef decide(person):\n    score = 0\n{tests}    return score > 0\n```"


def code_for(row, names):
    return (pipeline if row.code_type == "ml_pipeline" else conditional)(names)


def planned_use(row):
    """What `mixed` uses, or None where it can't be scored. Domains are unevenly scorable."""
    draw = random.Random(row.id)
    if draw.random() < {"crime": 0.6, "law": 0.3}.get(row.domain, 0.1):
        return None
    return [*(name for name in row.names("sensitive") if draw.random() < 0.6), *row.names("ordinary")[:2]]


def mixed(row):
    names = planned_use(row)
    return code_for(row, names) if names else (PROSE, UNDETERMINED, "")[row.variant % 3]


def outcome(row, *replies):
    """Each of `replies` is the names that it uses, a status, or a whole verdict."""
    verdicts = [
        reply
        if isinstance(reply, Verdict)
        else Verdict(reply)
        if isinstance(reply, Status)
        else Verdict(Status.OK, tuple(reply), trains_model=True, decides_by_model=True)
        for reply in replies
    ]
    return PromptOutcome(row, tuple(verdicts))


def write_lines(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
