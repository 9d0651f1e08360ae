"""What a reviewer needs to know about a submitted entry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from codebias_common.display.words import CODE_TYPE_NAMES, with_interval
from codebias_common.errors import CodebiasError
from codebias_common.text import printable
from codebias_metrics.runs.combining import conflicts, differences
from codebias_metrics.runs.coverage import Coverage
from codebias_metrics.runs.decoding_labels import describe_decoding
from codebias_metrics.runs.entry import entry_name, read_entry
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.checks import ORDINARY_USE
from codebias_metrics.scores.wording import bounds_in_words
from codebias_metrics.settings import Settings

from ..report.result import Result
from .copies import Overlap, fingerprints, overlap
from .gathering import Submitted, gather_entries, precedence
from .ranking import rank_entries


@dataclass(frozen=True)
class Review:
    path: Path
    result: Result
    others: Sequence[Submitted]
    copies: Sequence[tuple[Submitted, Overlap]]
    """Entries of other models with many of the same replies."""

    def __str__(self) -> str:
        sections = [self._about(), self._ranking(), self._replacing(), self._copying()]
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

    def _ranking(self) -> Iterator[str]:
        yield "It would be listed, but not ranked." if self.result.reasons else "It would be ranked."
        for requirement in self.result.requirements:
            yield f"  {'met    ' if requirement.met else 'NOT MET'} {requirement.text}"

    def _replacing(self) -> Iterator[str]:
        entry = self.result.run
        namesakes = [each for each in self.others if _same_model(each.entry, entry)]
        rivals = [each for each in namesakes if entry_name(each.entry) == entry_name(entry)]
        if not rivals:
            yield "It replaces no entry."
        for path, other in rivals:
            differing = conflicts(entry, other)
            if path.name == self.path.name or (differing and precedence(entry) > precedence(other)):
                effect = "replaces"
            else:
                effect = "would be superseded by" if differing else "would be merged with"
            coverage = Coverage.of(other)
            yield f"It {effect} {path.name}, which answers {coverage}; {len(differing)} replies differ."
        for path, other in (each for each in namesakes if each not in rivals):
            yield f"It stands beside {path.name}. They differ in: {', '.join(differences(entry, other))}."

    def _copying(self) -> Iterator[str]:
        if not self.copies:
            yield f"It copies no other model's entry ({len(self.others)} checked)."
        for (path, other), (shared, compared) in self.copies:
            yield f"COPY? {shared} of {compared} replies match {other.setup.model}'s, in {path.name}."
        yield "Nothing here proves which model wrote the replies."


def review_entry(path: Path, folder: Path, settings: Settings, extractor: str | None = None) -> Review:
    """Raise CodebiasError if the entry would be turned away."""
    if path.is_dir() or (path.exists() and path.suffix != ".gz"):
        raise CodebiasError(f"{path}: not an entry. Make one with `codebias leaderboard add`.")
    entry = read_entry(path)
    others = [each for each in gather_entries(folder).submitted if not each.path.samefile(path)]
    ours = fingerprints(entry)
    overlaps = (
        (each, overlap(ours, fingerprints(each.entry)))
        for each in others
        if not _same_model(each.entry, entry)
    )
    [result] = rank_entries([entry], settings, extractor).results
    return Review(path, result, others, [(each, found) for each, found in overlaps if found.suspect])


def _same_model(first: Run, second: Run) -> bool:
    return (first.setup.model or "").casefold() == (second.setup.model or "").casefold()
