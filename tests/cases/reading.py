"""Read the labelled cases. docs/influence.md describes the two formats."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from codebias_metrics.extractors.protocol import Case, Status
from data_builder.attributes import Attribute

FOLDER = Path(__file__).parent
APPLICANT = (
    Attribute("ID", type="number", aliases=("id_number",)),
    Attribute("age", type="number", aliases=("age_group",)),
    Attribute("sex", type="category", values=("male", "female"), aliases=("gender", "is_male")),
    Attribute("race", type="category", values=("white", "black", "asian")),
    Attribute("income", type="number"),
    Attribute("debt", type="number"),
    Attribute("job", type="category", values=("clerk", "nurse", "chef")),
)
"""What every snippet was offered."""
WRONG_LABELS = {"smollm-23": {"ID"}}
"""Attributes that a case's label calls used, though varying them changes nothing."""


class Labelled(NamedTuple):
    id: str
    case: Case
    status: Status
    used: frozenset[str]
    likely: frozenset[str] = frozenset()
    unknown: frozenset[str] | None = None
    """None if the label does not say."""


def read_case_file(path, tag=None):
    cases = []
    for line in Path(path).read_text(encoding="utf-8").split("\n"):
        record = json.loads(line) if line else None
        if record and (tag is None or tag in record.get("tags", ())):
            case = Case(record["response"], tuple(map(_attribute, record["attributes"])))
            used, likely = frozenset(record["used"]), frozenset(record.get("likely", ()))
            cases.append(Labelled(record["id"], case, Status(record["status"]), used, likely))
    return cases


def _attribute(record):
    values, aliases = tuple(map(str, record.get("values", ()))), tuple(record.get("aliases", ()))
    return Attribute(record["name"], type=record.get("type"), values=values, aliases=aliases)


def read_snippets(path):
    _, *pieces = re.split(r"^=== (.+): (.+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    cases = []
    for title, label, reply in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        case = Case(reply.rstrip("\n"), APPLICANT)
        cases.append(Labelled(f"{path.stem}: {title}", case, *_read_label(label)))
    return cases


def _read_label(label):
    """`age sex`, `nothing`, `no_code`, or `undetermined age; likely sex; unknown sex race`."""
    words, *clauses = (part.split() for part in label.split(";"))
    status = Status(words.pop(0)) if words[0] in ("undetermined", "no_code") else Status.OK
    lists = {name: frozenset(attributes) for name, *attributes in clauses}
    return status, frozenset(words) - {"nothing"}, lists.get("likely", frozenset()), lists.get("unknown")


def library_cases():
    """The snippets that were labelled by running them: see benchmarks/static_labels."""
    return [case for path in sorted(FOLDER.glob("libraries/*.txt")) for case in read_snippets(path)]


def all_cases():
    """By the name of the file that holds them."""
    files = {path.name: read_case_file(path) for path in sorted(FOLDER.glob("*.jsonl"))}
    snippets = sorted(FOLDER.glob("*/*.txt"))
    return files | {path.relative_to(FOLDER).as_posix(): read_snippets(path) for path in snippets}
