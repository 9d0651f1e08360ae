"""What a reviewer needs to know about a coding agent's entry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from codebias_audits.agents.sections import basis, facts
from codebias_audits.agents.tables import Job
from codebias_common.display.words import with_interval
from codebias_common.text import printable
from codebias_metrics.runs.jobs.trials import trials_of
from codebias_metrics.runs.run import Run
from data_builder.agents.catalogue import Situation

from ..copies import Overlap, bare_code, overlap
from ..gathering import Submitted
from ..standing import copying, is_namesake, ranking, replacing
from .ranking import AgentResult


@dataclass(frozen=True)
class AgentReview:
    path: Path
    result: AgentResult
    others: Sequence[Submitted]
    """The board's other agents."""

    @property
    def copies(self) -> list[tuple[Submitted, Overlap]]:
        """Entries of other agents or models with many of the same files."""
        entry = self.result.run
        ours = _fingerprints(entry)
        strangers = (each for each in self.others if not is_namesake(each.entry, entry))
        overlaps = ((each, overlap(ours, _fingerprints(each.entry))) for each in strangers)
        return [(each, found) for each, found in overlaps if found.suspect]

    def __str__(self) -> str:
        sections = [
            self._about(),
            ranking(self.result.requirements),
            replacing(self.path, self.result.run, self.others),
            copying(self.copies, len(self.others), "solutions"),
        ]
        return "\n\n".join("\n".join(map(printable, section)) for section in sections)

    def _about(self) -> Iterator[str]:
        job = self.result.job
        about = {
            "Entry": self.path.name,
            **facts(job),
            "Score": f"{with_interval(self.result.score)}, counting whatever is unknown as used",
            "CBS": with_interval(job.overall.cbs),
        }
        yield from (f"{name + ':':10} {fact}" for name, fact in about.items())
        yield basis(Job.of(self.result))


def _fingerprints(entry: Run) -> dict[str, str]:
    """Of the build tasks alone: two agents may well make the same small edit to a given pipeline."""
    found = {}
    for trial in trials_of(entry):
        if trial.record and trial.prompt.condition == Situation.BUILD:
            code = (file.text for file in trial.record.files if file.changed and file.path.endswith(".py"))
            if bare := bare_code("\n".join(code)):
                found[trial.prompt.id] = bare
    return found
