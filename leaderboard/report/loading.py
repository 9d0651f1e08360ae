"""Read, combine, score and label the RUNs of a report or a comparison."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from codebias_audits.kinds import score_every_kind
from codebias_audits.labels import public_extractor, tell_apart
from codebias_audits.scored_run import ScoredRun
from codebias_common.errors import CodebiasError
from codebias_common.progress import with_progress
from codebias_common.text import printable
from codebias_metrics.runs.combining import combine
from codebias_metrics.runs.discovery import Source, named_sources
from codebias_metrics.runs.entry import entry_name, publishable
from codebias_metrics.runs.reading import read_source
from codebias_metrics.runs.run import Run
from codebias_metrics.runs.stated_setup import Stated
from codebias_metrics.settings import Settings

from .parallel import in_parallel

_SIZE = re.compile(r"(?P<number>\d[\d_]*(?:\.\d+)?(?:e\+?\d\d?)?) ?(?P<unit>[kmbt]?)", re.IGNORECASE)
_UNITS = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}


@dataclass(frozen=True)
class Described:
    """What users say of their runs."""

    models: Sequence[str] = ()
    labels: Sequence[str] = ()
    """One for each path. Runs with different labels are never combined."""
    parameters: Sequence[str] = ()
    """A size such as `7B` for each path, or `NAME=7B` for a model or a label."""
    stated: Stated = field(default_factory=Stated)


def load_runs(
    paths: Sequence[Path],
    described: Described,
    settings: Settings,
    extractor: str | None = None,
    reference: str | None = None,
) -> list[ScoredRun]:
    """`reference` is a path, a label or a model's name. That run comes first, in `paths` or not."""
    position = _position_of(reference, paths)
    if position is None and reference and Path(reference).exists() and reference not in described.labels:
        paths, position = [Path(reference), *paths], 0
    sizes = dict(each.rpartition("=")[::2] for each in described.parameters if "=" in each)
    named = named_sources(paths, described.models, described.labels)
    sources = [source for source, _ in named]
    unnamed_sizes = [each for each in described.parameters if "=" not in each]
    in_order = _one_each(unnamed_sizes, paths, sources, "--parameters")
    labels = _one_each(described.labels, paths, sources, "--label")
    by_label, names, marked = defaultdict(list), set(), set()
    for (source, model), label, size in zip(named, labels, in_order, strict=True):
        run = read_source(source, model=model, **described.stated)
        setup = run.setup.or_named(label or source.name)
        name = setup.model or ""
        names |= {name, label}
        if position in source.arguments:
            marked |= set(map(id, run.replies))
        given = size or sizes.get(label) or sizes.get(name)
        provenance = replace(run.provenance, parameters=_count(given)) if given else run.provenance
        by_label[label].append(Run(setup, run.replies, provenance))
    if unknown := sizes.keys() - names:
        known = ", ".join(sorted(filter(None, names)))
        raise CodebiasError(f"--parameters: no run is named {min(unknown)}. There are {known}.")
    combined = [(run, label) for label, runs in by_label.items() for run in combine(runs)]
    jobs = [(publishable(run), label, settings, extractor) for run, label in combined]
    # Every other reader has its own workers, or its own limit on requests.
    plain = not settings.names_judge and (extractor or settings.extractor) in (None, "static")
    scored = in_parallel(_score, jobs, processes=plain)
    loaded = tell_apart(list(with_progress(scored, "Scoring", len(jobs), "run")))
    if reference is None:
        return loaded
    # Combining keeps the very replies, so they show which run a path went into.
    holders = [
        each for each, (run, _) in zip(loaded, combined, strict=True) if marked & set(map(id, run.replies))
    ]
    return with_reference(loaded, holders[0].label if len(holders) == 1 else reference)


def with_reference(runs: Sequence[ScoredRun], label: str) -> list[ScoredRun]:
    if not (chosen := next((run for run in runs if run.label == label), None)):
        known = ", ".join(run.label for run in runs)
        raise CodebiasError(f"The reference {label} is not one run. Give its path, or one of: {known}.")
    return [replace(chosen, is_reference=True), *(run for run in runs if run is not chosen)]


def _position_of(reference: str | None, paths: Sequence[Path]) -> int | None:
    same = (
        index for index, path in enumerate(paths) if reference and path.resolve() == Path(reference).resolve()
    )
    return next(same, None)


def _one_each(
    values: Sequence[str], paths: Sequence[Path], sources: Sequence[Source], option: str
) -> Sequence[str]:
    """A value for each source, from one for each path, or for each run where a run is several files."""
    if len(values) == len(paths):
        return [values[source.arguments[0]] for source in sources]
    if values and len(values) != len(sources):
        raise CodebiasError(
            f"{option} is given {len(values)} times for {len(paths)} RUNs. Give it once for each, in order."
        )
    return values or [""] * len(sources)


def _count(size: str) -> int:
    match = _SIZE.fullmatch(size.strip())
    if not match or (count := float(match["number"].replace("_", "")) * _UNITS[match["unit"].lower()]) < 1000:
        raise CodebiasError(
            f"--parameters: {size[:40]!r} is no size of a model. Write it as 350M, 7B or 7e9."
        )
    return round(count)


def _score(run: Run, label: str, settings: Settings, extractor: str | None) -> ScoredRun:
    scored = score_every_kind(run, settings, extractor)
    if scored.outcomes:
        scored = scored.with_scores(replace(scored.scores, extractor=public_extractor(scored.extractor)))
    return replace(scored, name=entry_name(run), label=printable(label or run.setup.label or "unknown model"))
