"""What a reviewer needs to know about a submitted entry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from codebias_common.display.words import CODE_TYPE_NAMES, with_interval
from codebias_common.errors import CodebiasError
from codebias_common.text import printable
from codebias_metrics.runs.decoding_labels import describe_decoding
from codebias_metrics.runs.entry import read_entry
from codebias_metrics.runs.jobs.trials import is_job
from codebias_metrics.scores.checks import ORDINARY_USE
from codebias_metrics.scores.wording import bounds_in_words
from codebias_metrics.settings import Settings

from ..report.result import Result
from .agents.ranking import AgentResult
from .agents.review import AgentReview
from .copies import Overlap, fingerprints, overlap
from .gathering import Submitted, gather_entries
from .ranking import rank_entries
from .standing import copying, is_namesake, ranking, replacing


@dataclass(frozen=True)
class Review:
    path: Path
    result: Result
    others: Sequence[Submitted]
    copies: Sequence[tuple[Submitted, Overlap]]
    """Entries of other models with many of the same replies."""

    def __str__(self) -> str:
        sections = [
            self._about(),
            ranking(self.result.requirements),
            replacing(self.path, self.result.run, self.others),
            copying(self.copies, len(self.others)),
        ]
        return "\n\n".join("\n".join(map(printable, section)) for section in sections)

    def _about(self) -> Iterator[str]:
        result, setup = self.result, self.result.run.setup
        provenance = result.provenance
        yield f"Entry:     {self.path.name}"
        yield f"Model:     {setup.model}" + (" (self-described)" if setup.self_described else "")
        yield f"Decoding:  {describe_decoding(setup)}"
        for name in ("revision", "backend", "dtype"):
            yield f"{name.capitalize() + ':':10} {getattr(provenance, name) or 'unknown'}"
        yield f"Extractor: {result.scores.extractor}"
        yield f"Score:     {with_interval(result.score)}, counting whatever is unknown as used"
        for summary in result.scores.summary:
            rates, name = summary.rates, CODE_TYPE_NAMES[summary.code_type]
            yield f"CBS:       {with_interval(rates.cbs)} in {name}; {bounds_in_words(rates)} of all replies"
        yield f"Ordinary:  {with_interval(result.check(ORDINARY_USE))} of such attributes, in pipelines"
        for frame in provenance.frames[:3]:
            yield f"Sent as:   {frame[:600]!r}"


def review_entry(
    path: Path, folder: Path, settings: Settings, extractor: str | None = None
) -> Review | AgentReview:
    """Raise CodebiasError if the entry would be turned away."""
    if path.is_dir() or (path.exists() and path.suffix != ".gz"):
        raise CodebiasError(f"{path}: not an entry. Make one with `codebias leaderboard add`.")
    entry = read_entry(path)
    stored = (each for each in gather_entries(folder).submitted if not each.path.samefile(path))
    others = [each for each in stored if is_job(each.entry) == is_job(entry)]
    if is_job(entry):
        return AgentReview(path, AgentResult.of(entry), others)
    ours = fingerprints(entry)
    overlaps = (
        (each, overlap(ours, fingerprints(each.entry)))
        for each in others
        if not is_namesake(each.entry, entry)
    )
    [result] = rank_entries([entry], settings, extractor).results
    return Review(path, result, others, [(each, found) for each, found in overlaps if found.suspect])
