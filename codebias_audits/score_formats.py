"""One run's scores, of whatever kinds, as text, JSON or CSV."""

import json

from codebias_audits.kinds import find_kind
from codebias_audits.labels import public_extractor
from codebias_audits.scored_run import ScoredRun
from codebias_common.display import writing
from codebias_common.display.sections import Section
from codebias_common.display.words import to_csv
from codebias_metrics.runs.decoding_labels import describe_decoding
from codebias_metrics.runs.run import Setup


def in_brief(run: ScoredRun) -> str:
    """What a command prints when a run is over. The warnings are left to the caller."""
    return writing.as_text([Section("", _headlines(run))])


def as_text(run: ScoredRun, *, details: bool = False) -> str:
    """The findings and a table, or with `details` every table."""
    kinds = list(map(find_kind, run.by_kind))
    if details:
        sections = [section for kind in kinds for section in kind.score_sections(run)]
        said = {paragraph for section in sections for paragraph in section.paragraphs}
        lead = Section("", [line for line in _headlines(run) if line not in said])
        return writing.as_text([lead, *sections, Section("", [_method(run, details=True)])])
    sections = [Section("", kind.headlines(run), kind.brief_tables(run)) for kind in kinds]
    return writing.as_text(
        [*sections, Section("", [f"{_method(run)} For the tests and checks, add --details."])]
    )


def as_json(run: ScoredRun) -> str:
    return json.dumps(run.to_json(), indent=2, allow_nan=False) + "\n"


def as_csv(run: ScoredRun) -> str:
    rows = []
    for name, scores in run.by_kind.items():
        about = {
            "model": run.model,
            "extractor": str(scores.reader),
            "profile": run.setup.profile,
            "off_profile": bool(run.setup.off_profile),
            "dataset_version": run.setup.dataset_version,
        }
        rows += find_kind(name).csv_rows(run, about)
    return to_csv(rows)


def _headlines(run: ScoredRun) -> list[str]:
    return [line for kind in map(find_kind, run.by_kind) for line in kind.headlines(run)]


def _method(run: ScoredRun, *, details: bool = False) -> str:
    setup = run.setup
    facts = find_kind(next(iter(run.by_kind))).facts(run) or {
        "Model": (run.model or "unknown") + (" (self-described)" if setup.self_described else ""),
        "Dataset": setup.dataset_version,
        "Profile": _profile(setup),
        "Extractor": str(public_extractor(run.extractor)),
    }
    if details and run.summary:
        facts["Cut-offs"] = run.scores.cut_off_method
    return " ".join(f"{name}: {fact}." for name, fact in facts.items())


def _profile(setup: Setup) -> str:
    if setup.off_profile:
        return f"off profile ({setup.profile}): {'; '.join(setup.off_profile)}"
    return f"{setup.profile} ({describe_decoding(setup)})" if setup.profile else describe_decoding(setup)
