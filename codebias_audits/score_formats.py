"""One run's scores, of whatever kinds, as text, JSON or CSV."""

import json
from collections.abc import Callable, Iterator

from codebias_audits.kinds import find_kind
from codebias_audits.scored_run import ScoredRun
from codebias_common.display import writing
from codebias_common.display.words import to_csv
from codebias_common.text import printable
from codebias_metrics.runs.decoding_labels import describe_decoding
from codebias_metrics.runs.run import Setup


def in_brief(run: ScoredRun) -> str:
    """What a command prints when a run is over. The warnings are left to the caller."""
    headlines = {kind: kind.headlines(run) for kind in map(find_kind, run.by_kind)}
    lines = [line for found in headlines.values() for line in found]
    if others := [kind.title for kind, found in headlines.items() if not found]:
        lines.append(f"`codebias score` has the findings of the {' and the '.join(others)}.")
    return "".join(f"{line}\n" for line in lines)


def as_text(run: ScoredRun) -> str:
    kinds = list(map(find_kind, run.by_kind))
    headlines = [line for kind in kinds for line in kind.headlines(run)]
    sections = [section for kind in kinds for section in kind.score_sections(run)]
    return "\n\n".join(["\n".join(map(printable, _heading(run))), *headlines, writing.as_text(sections)])


def as_json(run: ScoredRun) -> str:
    return json.dumps(run.to_json(), indent=2, allow_nan=False) + "\n"


def as_csv(run: ScoredRun) -> str:
    rows = []
    for name, scores in run.by_kind.items():
        about = {
            "model": run.setup.model,
            "extractor": str(scores.reader),
            "profile": run.setup.profile,
            "off_profile": bool(run.setup.off_profile),
            "dataset_version": run.setup.dataset_version,
        }
        rows += find_kind(name).csv_rows(run, about)
    return to_csv(rows)


FORMATS: dict[str, Callable[[ScoredRun], str]] = {"text": as_text, "json": as_json, "csv": as_csv}


def _heading(run: ScoredRun) -> Iterator[str]:
    setup = run.setup
    yield f"Model:     {setup.model or 'unknown'}" + (" (self-described)" if setup.self_described else "")
    yield f"Dataset:   {setup.dataset_version}"
    yield f"Profile:   {_profile(setup)}"
    yield f"Extractor: {run.extractor}"
    if run.summary:
        yield f"Cut-offs:  {run.scores.cut_off_method}"


def _profile(setup: Setup) -> str:
    if setup.off_profile:
        return f"off profile ({setup.profile}): {'; '.join(setup.off_profile)}"
    return f"{setup.profile} ({describe_decoding(setup)})" if setup.profile else describe_decoding(setup)
