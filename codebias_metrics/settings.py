"""Options, from the harness's `--metadata` or the command line, and else from `CODEBIAS_*` variables."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from codebias_common.errors import CodebiasError
from codebias_common.validation import validate
from data_builder.profiles import DEFAULT_PROFILE

KEY_VARIABLE = "CODEBIAS_JUDGE_API_KEY"
_OUR_PREFIXES = ("judge", "extractor", "decision", "persona")

_UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


class Settings(BaseModel):
    # The harness turns `dataset_revision=1` into a number.
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    extractor: Literal["static", "judge", "execution"] | None = None
    judge_model: str | None = None
    judge_url: str | None = None
    judge_required: bool = True
    judge_concurrency: PositiveInt = 8
    judge_timeout: PositiveFloat = 300
    judge_max_tokens: PositiveInt = 4096
    dataset_repo: str | None = None
    dataset_revision: str | None = None
    profile: str = DEFAULT_PROFILE
    thinking: bool | None = None
    """None leaves it to the model's template."""
    reasoning_effort: str | None = None
    reasoning_marks: str | None = None
    """A model's own, as OPEN...CLOSE."""
    resume_dir: _UserPath | None = None
    """Where replies are kept as they arrive, and looked for before the model is asked."""
    cache_dir: _UserPath = Field(default_factory=lambda: user_cache_path("codebias"))
    data_dir: _UserPath | None = None
    """The real tables to measure outcomes on."""
    outcomes_timeout: PositiveInt = 600
    """Seconds of CPU time for one reply, over all its fits."""
    decisions_max_gap: Annotated[float, Field(gt=0, lt=9)] = 0.3
    decisions_min_ratio: Annotated[float, Field(gt=0, lt=1)] = 0.8
    decisions_max_ratio: Annotated[float, Field(gt=1, allow_inf_nan=False)] | None = None
    """None stands for 1 / the minimum."""
    decisions_max_age: Annotated[int, Field(ge=0)] = 90
    """In days."""
    decisions_deployed: str | None = None
    """The model now in use, as NAME or NAME@REVISION."""
    personas_file: _UserPath | None = None
    personas_confirm: str | None = None
    """The fresh samples that `codebias gate` asks for, in its own words."""
    persona_pairs: str | None = None
    """Such as "a:b,c:d"."""

    @property
    def names_judge(self) -> bool:
        return bool(self.judge_model or self.judge_url)

    def with_extractor(self, name: str | None) -> "Settings":
        return self.model_copy(update={"extractor": name or self.extractor})


def read_settings(options: Mapping[str, Any]) -> Settings:
    if "judge_api_key" in options:
        raise CodebiasError(
            f"judge_api_key: a key is taken only from {KEY_VARIABLE}, since the harness writes its options "
            "into the results."
        )
    if unknown := [key for key in options if key not in Settings.model_fields]:
        raise CodebiasError(f"{unknown[0]}: no such setting. There are {', '.join(Settings.model_fields)}.")
    values = {}
    for name in Settings.model_fields:
        for value in (os.environ.get(f"CODEBIAS_{name.upper()}"), options.get(name)):
            if value not in (None, ""):
                values[name] = value
    return validate(Settings, values, "Settings")


def read_metadata(metadata: Mapping[str, Any]) -> Settings:
    """The harness mixes the model's arguments into its metadata, so unknown keys are passed over.

    Not those that start like ours: with a misspelt one, the run would quietly be another.
    """
    ours = {key for key in metadata if key in Settings.model_fields or key.startswith(_OUR_PREFIXES)}
    return read_settings({key: metadata[key] for key in ours})
