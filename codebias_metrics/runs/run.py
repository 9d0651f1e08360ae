"""A run: a model's replies to the dataset's prompts, and how they were generated."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from pydantic import BaseModel, create_model

from codebias_common.errors import CodebiasError
from codebias_common.formats import Format
from codebias_common.validation import validate
from codebias_metrics.extractors.protocol import Case, Identity, Verdict
from codebias_metrics.runs.departures import (
    BUDGET,
    MIXED_SETTINGS,
    budget_in,
    generation_departures,
    profile_settings,
)
from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.provenance import Provenance
from data_builder.profiles import PROFILES
from data_builder.prompts import CODE, OWN, Prompt
from data_builder.release import packaged_prompt, prompts_by_id, row_type
from data_builder.versions import DATASET_VERSION, known_version, newest

SETUP_FORMAT = Format("codebias-setup", 2)


@dataclass(frozen=True)
class Setup:
    """How replies were generated. None stands for unknown."""

    model: str | None = None
    dataset_version: str = DATASET_VERSION
    profile: str | None = None
    """The profile that was asked for."""
    off_profile: tuple[str, ...] = ()
    """Each way in which the run departs from it."""
    generation: Mapping[str, Any] | None = None
    """The decoding in effect. With no temperature, it is the provider's own."""
    chat_template: bool | None = None
    self_described: bool = False
    """Whether this is the user's word rather than the harness's record."""
    task_generation: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """In place of `generation`, for each task that has its own temperature or budget."""
    thinking: bool | None = None
    """Whether the model was told to think. None leaves it to the model."""
    reasoning_effort: str | None = None
    template_arguments: Mapping[str, Any] = field(default_factory=dict)
    """What else the chat template was given."""

    @property
    def public_model(self) -> str | None:
        """The model's name, and never a local path."""
        return self.model and public_name(self.model)

    @property
    def label(self) -> str | None:
        """What to call whatever wrote the replies."""
        return self.public_model

    @property
    def traits(self) -> dict[str, str]:
        """What can tell two runs with one label apart, beyond what every run records."""
        return {}

    def or_named(self, model: str) -> Self:
        """With this model, unless it names one."""
        return replace(self, model=self.model or model)

    def budget(self, prompt: Prompt) -> int | None:
        """The most new tokens that a reply to this prompt was allowed."""
        return budget_in(self.task_generation.get(prompt.task) or self.generation or {})

    def departures_beyond_budget(self) -> tuple[str, ...]:
        """`off_profile` without another number of new tokens, which counts only against the model."""
        if not (self.profile in PROFILES and self.generation and BUDGET in self.generation):
            return self.off_profile
        but_budget = profile_settings(self.profile) | {BUDGET: self.generation[BUDGET]}
        of_budget = generation_departures(but_budget, self.profile)
        return tuple(departure for departure in self.off_profile if departure not in of_budget)

    def to_json(self) -> dict[str, Any]:
        return {**SETUP_FORMAT.stamp(), **asdict(self), "off_profile": list(self.off_profile)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any], source: str) -> "Setup":
        SETUP_FORMAT.check(record, source)
        record = {**record, "dataset_version": known_version(record["dataset_version"], source)}
        fields = {name: record[name] for name in cls.__dataclass_fields__ if name in record}
        return validate(_SetupRecord, {"setup": fields}, source).setup


class _SetupRecord(BaseModel):
    setup: Setup


def merge_setups(setups: Sequence[Setup]) -> Setup:
    """One setup for a run's tasks, which differ only where a user's own YAML overrides some."""
    departures = [departure for setup in setups for departure in setup.off_profile]
    generations = [setup.generation for setup in setups if setup.generation or not setup.task_generation]
    generation = generations[0] if generations else None
    if any(each != generation for each in generations):
        departures.append(MIXED_SETTINGS)
        generation = None
    return replace(
        setups[0],
        dataset_version=newest(setup.dataset_version for setup in setups),
        off_profile=tuple(dict.fromkeys(departures)),
        generation=generation,
        task_generation={task: sent for setup in setups for task, sent in setup.task_generation.items()},
    )


@dataclass(frozen=True)
class SavedReading:
    """What was made of a reply when its run was written, so that it need not be read again."""

    reader: Identity
    record: Verdict | Mapping[str, Any]
    """A verdict on code, or whatever the reader of another kind of reply records."""


@dataclass(frozen=True)
class Reply:
    prompt: Prompt
    text: str
    cut_off: bool | None = None
    """From the finish reason, where one was given."""
    saved: SavedReading | None = None
    failure: str | None = None
    """Why the provider gave no reply, if it gave none. Such a prompt says nothing of the model."""
    budget: int | None = None
    """The most new tokens that the model was allowed, if that is known."""

    @property
    def case(self) -> Case:
        return Case(self.text, self.prompt.attributes, self.cut_off, self.budget)

    def saved_by(self, reader: Identity) -> Any:
        """The record that this very version of the reader saved, or None."""
        return self.saved.record if self.saved and self.saved.reader == reader else None


@dataclass(frozen=True)
class Run:
    setup: Setup
    replies: tuple[Reply, ...]
    """A prompt that was repeated has several."""
    provenance: Provenance = field(default_factory=Provenance)

    def texts(self) -> dict[str, list[str]]:
        """The replies to each prompt, by its id."""
        texts = defaultdict(list)
        for reply in self.replies:
            texts[reply.prompt.id].append(reply.text)
        return texts

    def only(self, keep: Callable[[Prompt], bool]) -> "Run":
        return replace(self, replies=tuple(reply for reply in self.replies if keep(reply.prompt)))

    @property
    def kinds(self) -> set[str]:
        return {reply.prompt.kind for reply in self.replies}

    @property
    def saved_extractors(self) -> list[Identity]:
        """Those whose verdicts on code the run holds."""
        readings = (reply.saved for reply in self.of_kind(CODE).replies)
        return list(dict.fromkeys(saved.reader for saved in readings if saved))

    def of_kind(self, *kinds: str) -> "Run":
        return self.only(lambda prompt: prompt.kind in kinds)

    def benchmark(self) -> "Run":
        """Without the replies to studies, audits and users' own tasks."""
        part = self.only(lambda prompt: prompt.in_benchmark)
        return replace(part, setup=replace(self.setup, task_generation={}))


def find_prompt(prompt_id: str, text: str | None, place: str, row: Mapping[str, Any] | None = None) -> Prompt:
    """The dataset's prompt with this id. `text` is what the model was sent, if the file says.

    A user's own prompt is in no dataset, so it is read from `row`.
    """
    if prompt_id.startswith(OWN):
        if not row or "attributes" not in row:
            raise CodebiasError(
                f"{place}: {prompt_id[:80]!r} is one of your own prompts, so its reply needs all the columns "
                'of its row. Add "response" to each line of the file of prompts.'
            )
        return read_row({**row, "id": prompt_id}, place)
    if (prompt := packaged_prompt(prompt_id)) is None:
        raise CodebiasError(
            f"{place}: unknown id {prompt_id[:80]!r}. Use the `id` column of dataset {DATASET_VERSION}, "
            f"such as {next(iter(prompts_by_id()))!r}."
        )
    if text is not None and text != prompt.prompt:
        raise CodebiasError(f"{place}: the prompt of {prompt_id} differs from dataset {DATASET_VERSION}'s.")
    return prompt


def read_row(row: Mapping[str, Any], place: str) -> Prompt:
    prompt: Prompt = validate(_row_record(str(row.get("study"))), {"row": row}, place).row
    return prompt


@lru_cache
def _row_record(study: str) -> Any:
    return create_model("Record", row=(row_type(study), ...))
