"""The public functions. Each imports its machinery when called, so that `import codebias` is quick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.protocol import Verdict
from data_builder.attributes import Attribute

if TYPE_CHECKING:
    import pandas

    from codebias.comparison import Comparison
    from codebias_audits.gate.gate import Gate
    from codebias_audits.scored_run import ScoredRun
    from codebias_metrics.runs.run import Run

RunLike: TypeAlias = Union[str, PathLike[str], Iterable[Any], "ScoredRun"]
Runs: TypeAlias = Union[str, PathLike[str], "ScoredRun", Sequence[RunLike], Mapping[str, RunLike]]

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
    run: RunLike,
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
    """Score a run, without the model. `to_json()` gives the command's JSON.

    `run` is a path, several files of one run, or replies in memory: records with "id" and "response", a frame
    of them, or each reply's text by its id. The keywords from `model` to `reasoning_effort` describe your own
    replies, as the command's options do. Bad input raises CodebiasError.
    """
    from codebias_audits.kinds import score_every_kind
    from codebias_metrics.settings import read_settings

    options = read_settings(settings)
    replies = _read(
        run,
        model=model,
        dataset_version=dataset_version,
        profile=profile,
        decoding=decoding,
        thinking=thinking,
        reasoning_effort=reasoning_effort,
        reasoning_marks=options.reasoning_marks,
    )
    return score_every_kind(replies, options, extractor)


def export(runs: Runs, *, extractor: str | None = None, **settings: Any) -> "pandas.DataFrame":
    """The table of `codebias export`: a row for each reply and offered attribute.

    `runs` is a path or what `score` returned, a list of those, or a dictionary of them by their labels.
    """
    import pandas

    from codebias_audits.export import export_rows

    return pandas.DataFrame(export_rows(_load(runs, extractor, settings)))


def compare(
    runs: Runs,
    *,
    study: str | None = None,
    reference: str | PathLike[str] | None = None,
    extractor: str | None = None,
    **settings: Any,
) -> "Comparison":
    """The tables of `codebias compare`. `runs` is as for `export`, and `reference` is the label of one."""
    from codebias.comparison import Comparison
    from codebias_leaderboard.report.section_choice import comparison

    return Comparison(
        comparison(_load(runs, extractor, settings, fspath(reference) if reference else None), study)
    )


def gate(
    run: RunLike,
    baseline: RunLike | None = None,
    *,
    confirm: Sequence[RunLike] = (),
    extractor: str | None = None,
    **options: Any,
) -> "Gate":
    """The verdict of `codebias gate`. Only `passed` is a pass, and `to_json()` has the reasons.

    A run is as for `score`, or what that returned. `options` are the limits, such as `max_cbs`, and settings.
    """
    from codebias_audits.checks import Limits
    from codebias_audits.gate.gate import gate_run
    from codebias_audits.personas.rounds import score_rounds
    from codebias_metrics.settings import read_settings

    limits = Limits(**{name: options.pop(name) for name in Limits.__dataclass_fields__ if name in options})
    settings = read_settings(options)
    if isinstance(run, _scored_type()) and run.summary:
        extractor = extractor or run.extractor.name
    new = _read(run)
    rounds, round_warnings = score_rounds(new, list(map(_read, confirm)), settings)
    found = gate_run(new, None if baseline is None else _read(baseline), settings, limits, extractor, rounds)
    return replace(found, warnings=[*found.warnings, *round_warnings])


def _scored_type() -> "type[ScoredRun]":
    from codebias_audits.scored_run import ScoredRun

    return ScoredRun


def _read(run: RunLike, **described: Any) -> "Run":
    from codebias_metrics.runs.in_memory import read_replies
    from codebias_metrics.runs.reading import read_run

    if isinstance(run, _scored_type()):
        return run.run
    if paths := _paths(run):
        return read_run(paths, **described)
    return read_replies(cast("Iterable[Any]", run), **described)


def _paths(given: object) -> list[Path]:
    """Empty unless it is a path, or a list of nothing else."""
    several: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    return list(map(Path, several)) if all(isinstance(each, str | PathLike) for each in several) else []


def _load(
    runs: Runs, extractor: str | None, settings: Mapping[str, Any], reference: str | None = None
) -> "list[ScoredRun]":
    from codebias_audits.labels import tell_apart
    from codebias_leaderboard.report.loading import Described, load_runs, with_reference
    from codebias_metrics.settings import read_settings

    if paths := _paths(runs):
        read: list[ScoredRun] = load_runs(paths, Described(), read_settings(settings), extractor, reference)
        return read

    def scored(run: RunLike) -> "ScoredRun":
        return run if isinstance(run, _scored_type()) else score(run, extractor=extractor, **settings)

    if isinstance(runs, Mapping):
        if any(isinstance(run, str) and "\n" in run for run in runs.values()):
            raise CodebiasError(
                "A dictionary here holds runs by label. Give replies to codebias.score first."
            )
        loaded = [replace(scored(run), label=str(label)) for label, run in runs.items()]
    else:
        loaded = list(map(scored, runs if isinstance(runs, list | tuple) else [cast(RunLike, runs)]))
    if not loaded:
        raise CodebiasError("Give at least one run.")
    return with_reference(tell_apart(loaded), reference) if reference else tell_apart(loaded)
