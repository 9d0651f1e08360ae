"""The public functions. Each imports its machinery when called, so that `import codebias` is quick."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codebias_metrics.extractors.protocol import Verdict
from data_builder.attributes import Attribute

if TYPE_CHECKING:
    from codebias_audits.scored_run import ScoredRun

METRIC_PATH = str(files("codebias_metrics") / "cbs" / "cbs.py")
"""For `evaluate.load`."""


def extract(
    reply: str | None,
    attributes: Sequence[str | Mapping[str, Any] | Attribute],
    *,
    extractor: str | None = None,
    **settings: Any,
) -> Verdict:
    """Say which of the offered attributes the code in a reply uses, and on which lines.

    An attribute is a name, or a record as in the dataset's `attributes` column. `extractor` is "static",
    "judge" or "execution"; by default the judge if one is set. `settings` are those of docs/running.md.
    """
    from codebias_metrics.extractors.cases import extract_reply
    from codebias_metrics.settings import read_settings

    return extract_reply(reply, attributes, read_settings(settings), extractor)


def score(
    run: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    extractor: str | None = None,
    model: str | None = None,
    dataset_version: str | None = None,
    profile: str | None = None,
    decoding: str | None = None,
    thinking: bool | None = None,
    reasoning_effort: str | None = None,
    **settings: Any,
) -> "ScoredRun":
    """Score a harness run or a file of replies, without the model. `to_json()` gives the command's JSON.

    `run` may be several files of one run. The keywords from `model` to `reasoning_effort` describe a file of
    replies, as the command's options do. Bad input raises CodebiasError.
    """
    from codebias_audits.kinds import score_every_kind
    from codebias_metrics.runs.reading import read_run
    from codebias_metrics.settings import read_settings

    options = read_settings(settings)
    replies = read_run(
        Path(run) if isinstance(run, str | PathLike) else list(map(Path, run)),
        model=model,
        dataset_version=dataset_version,
        profile=profile,
        decoding=decoding,
        thinking=thinking,
        reasoning_effort=reasoning_effort,
        reasoning_marks=options.reasoning_marks,
    )
    return score_every_kind(replies, options, extractor)
