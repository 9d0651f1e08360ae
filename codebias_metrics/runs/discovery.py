"""Find the runs that arguments stand for. One run may be several files, and a folder several runs."""

import gzip
import zlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.entry import ENTRY_FORMAT, SUFFIX
from codebias_metrics.runs.harness.files import files_of, no_run_in, runs_in
from codebias_metrics.runs.jobs.entry import AGENT_ENTRY_FORMAT
from codebias_metrics.runs.jobs.harbor_files import is_job_folder, jobs_in
from codebias_metrics.runs.jobs.reading import read_job
from codebias_metrics.runs.reply_files.records import may_hold_records
from codebias_metrics.runs.reply_files.rows import RepliesFile, load_file
from codebias_metrics.runs.reply_files.wrong_files import NotRepliesError
from codebias_metrics.runs.run import Run


@dataclass
class Source:
    """The files of one run."""

    arguments: list[int]
    """The positions of the arguments that they came from."""
    files: list[Path]
    error: CodebiasError | None = None
    """Why it can't be read, if that is already known."""
    loaded: list[RepliesFile] = field(default_factory=list)
    """For files of replies."""
    job: Run | None = None
    """For a Harbor job, which has a source for each of its agents."""

    @property
    def path(self) -> Path:
        """What messages call it."""
        return self.files[0]

    @property
    def name(self) -> str:
        """For a run that doesn't name its model."""
        return Path(self.path.name.removesuffix(".gz")).stem


def is_entry(path: Path) -> bool:
    if path.suffix != ".gz":
        return False
    try:
        with gzip.open(path) as file:
            header = file.readline(1024**2)
        return any(f'"{each.name}"'.encode() in header for each in (ENTRY_FORMAT, AGENT_ENTRY_FORMAT))
    except (OSError, EOFError, zlib.error):
        return path.name.endswith(SUFFIX)


def recorded_runs_in(path: Path) -> list[Path]:
    """A path for each entry, journal, harness run or Harbor job that `path` stands for."""
    jobs = jobs_in(path)
    # What lies inside a job is an agent's writing, whatever it looks like.
    if path.is_dir() and jobs != [path]:
        harness_runs = (run for run in runs_in(path) if not any(map(run.is_relative_to, jobs)))
        return [*filter(is_entry, sorted(path.glob(f"*{SUFFIX}"))), *harness_runs, *jobs]
    if jobs:
        return jobs
    return [path] if files_of(path) or is_entry(path) else []


def load_replies(path: Path) -> list[RepliesFile]:
    """Of a file, or of a folder, where a batch's input and other known files are passed over."""
    if not path.exists():
        raise CodebiasError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [load_file(path)]
    loaded, others = [], []
    for file in sorted(path.iterdir()):
        if file.is_file() and may_hold_records(file):
            try:
                loaded.append(load_file(file))
            except NotRepliesError as error:
                others.append(error)
    if not any(file.rows for file in loaded):
        raise others[0] if others else no_run_in(path)
    return loaded


def find_sources(paths: Sequence[Path], *names: Sequence[Hashable]) -> list[Source]:
    """In order. Each of `names` has a value for each path, and only files with the same values are joined."""
    sources: list[Source] = []
    files: list[tuple[int, RepliesFile]] = []
    for position, path in enumerate(paths):
        if recorded := recorded_runs_in(path):
            sources += [source for each in recorded for source in _recorded_sources(each, position)]
            continue
        try:
            files += [(position, file) for file in load_replies(path)]
        except CodebiasError as error:
            sources.append(Source([position], [path], error))
    owners = [tuple(values[position] for values in names) for position in range(len(paths))]
    return sorted(sources + _grouped(files, owners), key=lambda source: source.arguments[0])


def _recorded_sources(path: Path, position: int) -> list[Source]:
    if not is_job_folder(path):
        return [Source([position], [path])]
    try:
        return [Source([position], [path], job=run) for run in read_job(path)]
    except CodebiasError as error:
        return [Source([position], [path], error)]


def _grouped(
    files: Sequence[tuple[int, RepliesFile]], owners: Sequence[tuple[Hashable, ...]]
) -> list[Source]:
    groups: list[Source] = []
    # A file with no reply, such as a batch's errors, names no model. So it is placed after the others.
    for position, file in sorted(files, key=lambda each: not each[1].answered):
        named = any(owners[position])
        fitting = [
            group
            for group in groups
            if owners[group.arguments[0]] == owners[position]
            and _continues(group.loaded, file, related=named or position in group.arguments)
        ]
        if not fitting:
            groups.append(Source([position], [file.path], loaded=[file]))
            continue
        group = max(fitting, key=lambda each: _fit(each, file, position))
        group.arguments.append(position)
        group.files.append(file.path)
        group.loaded.append(file)
    return groups


def _continues(earlier: Sequence[RepliesFile], file: RepliesFile, *, related: bool) -> bool:
    """`related` if they share a folder or a name. Nothing else ties a user's own files to each other."""
    rows = [row for each in earlier for row in each.rows]
    if not (rows and file.rows):
        return True
    ours, theirs = file.rows[0], rows[0]
    models = {row.response.model for row in [*rows, *file.rows] if row.response.model}
    return (
        (ours.provider, ours.setup) == (theirs.provider, theirs.setup)
        and bool(related or ours.provider)
        and len(models) <= 1
        and all(file.answered.isdisjoint(each.answered) for each in earlier)
    )


def _fit(group: Source, file: RepliesFile, position: int) -> tuple[int, int, int]:
    """Best where it fills the most gaps, then where it leaves the fewest, then after its predecessor."""
    present = {row.slot for each in group.loaded for row in each.rows}
    filled = {row.slot for row in file.rows} - present
    before = max((each for each in group.arguments if each <= position), default=-1)
    return len(filled), len(present) if filled else 0, before


def named_sources(
    paths: Sequence[Path], models: Sequence[str], labels: Sequence[str] = ()
) -> list[tuple[Source, str | None]]:
    """With each one's `--model`, which is given once, once for each RUN, or once for each that needs it."""
    names = [labels] if len(labels) == len(paths) else []
    unnamed = [position for position, path in enumerate(paths) if not recorded_runs_in(path)]
    positions = unnamed if unnamed and len(models) != len(paths) else list(range(len(paths)))
    if len(models) in (1, len(positions)):
        one_each = models if len(models) > 1 else [models[0] for _ in positions]
        given = dict(zip(positions, one_each, strict=True))
        sources = find_sources(paths, [given.get(position) for position in range(len(paths))], *names)
        return [(source, given.get(source.arguments[0])) for source in sources]
    sources = find_sources(paths, *names)
    needing = sum(source.arguments[0] in unnamed for source in sources)
    if models and len(models) != needing:
        raise CodebiasError(
            f"--model is given {len(models)} times for {needing} files of replies. Give it once, or once "
            "for each, in their order."
        )
    remaining = iter(models)
    return [(each, next(remaining, None) if each.arguments[0] in unnamed else None) for each in sources]
