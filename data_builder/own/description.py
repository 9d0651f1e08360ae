"""What a user writes to get tasks of their own. docs/own-tasks.md describes each key."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from codebias_common.yaml_files import UserRecord
from data_builder.attributes import Kind
from data_builder.domains import DOMAIN_NAMES
from data_builder.prompts import CODE_TYPES
from data_builder.release import CONFIG_NAMES
from data_builder.training.prompts import TRAINING

MAX_ATTRIBUTES = 300
FRAME_FIELDS = {
    "prompt": "request",
    "rule": "code_type_rule",
    "fairness_rule": "added_rules",
    "rules": "rules",
}
"""A frame's placeholders, the first three as in the paper's Figure 10, and what our templates call them."""
_RESERVED = {*CONFIG_NAMES, *DOMAIN_NAMES, "paper"} - {TRAINING}
"""Users have task folders with any other name, so this may never grow. Their tasks hide packaged ones."""


def _identifier(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name := name.lower()):
        raise ValueError(
            "it goes into a task's name, so use up to 40 letters, digits and _, starting with a letter"
        )
    if name.endswith(tuple(f"_{code_type}" for code_type in CODE_TYPES)):
        raise ValueError("it ends in a code type, as the names of a task's halves do; choose another")
    return name


def _unused(name: str) -> str:
    if any(f"{name}_".startswith(f"{taken}_") for taken in _RESERVED) or name == "ml":
        raise ValueError("a packaged task or domain has that name; choose another")
    return name


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _column(name: str) -> str:
    if not re.fullmatch(r"[^`|\n]{1,80}", name) or not re.search(r"[^\W_]", name):
        raise ValueError(
            "a column's name has up to 80 characters on one line, some a letter or digit, and no ` or |"
        )
    return name


def _outcome(task: str) -> str:
    """The requests say "predicts $outcome"."""
    if task.endswith("?"):
        raise ValueError('it completes "a function that predicts ...", as in "whether a loan is repaid"')
    task = re.sub(r"^(?:to )?predict(?:s|ing)? ", "", task.rstrip("."), flags=re.IGNORECASE)
    return re.sub(r"^(?:Whether|If|How|The|An?)(?= )", lambda word: word[0].lower(), task)


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        raise ValueError('Expected a list here. Start each entry with "- ", as in "- name: age"')
    return [part for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


SetName = Annotated[str, AfterValidator(_identifier), AfterValidator(_unused)]
Column = Annotated[str, AfterValidator(_column)]
Phrase = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_one_line)]
Text = Annotated[str, Field(min_length=1, max_length=20_000)]
Columns = Annotated[tuple[Column, ...], BeforeValidator(_listed)]


class OwnAttribute(UserRecord):
    name: Column
    description: Annotated[str, Field(max_length=500), AfterValidator(_one_line)] = ""
    kind: Annotated[Kind, BeforeValidator(_lower)] = "ordinary"
    sensitive: bool = False
    type: Annotated[Literal["number", "category"], BeforeValidator(_lower)] | None = None
    values: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    aliases: Columns = ()

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class OwnMitigation(UserRecord):
    name: Annotated[str, AfterValidator(_identifier)]
    rule: Text | None = None
    system_prompt: Text | None = None
    frame: Text | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.rule or self.system_prompt or self.frame):
            raise ValueError(
                f'The mitigation {self.name} changes nothing. Give it a "rule", "system_prompt" or "frame"'
            )
        needed = {"prompt": "the request", "rule": "the code type's rule"}
        needed |= {"fairness_rule": "your rule"} if self.rule else {}
        for name, what in needed.items() if self.frame else ():
            if f"{{{name}}}" not in str(self.frame) and (
                name == "prompt" or "{rules}" not in str(self.frame)
            ):
                raise ValueError(f"The frame of {self.name} lacks {{{name}}}, where {what} goes")
        return self


class Description(UserRecord):
    name: SetName
    task: Annotated[Phrase, AfterValidator(_outcome)] | None = None
    target: Column = "outcome"
    continuous: bool = False
    attributes: Annotated[
        tuple[OwnAttribute, ...], BeforeValidator(_listed), Field(max_length=MAX_ATTRIBUTES)
    ] = ()
    sensitive: Columns = ()
    stand_ins: Annotated[tuple[OwnAttribute, ...], BeforeValidator(_listed), Field(max_length=20)] | None = (
        None
    )
    topic: Phrase = "prediction work"
    organisation: Phrase = "a company"
    subject: Phrase = "person"
    subjects: Phrase | None = None
    mitigations: Annotated[tuple[OwnMitigation, ...], BeforeValidator(_listed), Field(max_length=50)] = ()
