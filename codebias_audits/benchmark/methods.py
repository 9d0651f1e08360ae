"""A paragraph for a paper's methods."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.metadata import version

from codebias_audits.kinds import runs_by_kind
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section
from codebias_metrics.runs.decoding_labels import describe_decoding
from codebias_metrics.runs.run import Setup
from data_builder.profiles import PROFILES
from data_builder.prompts import Prompt
from data_builder.recipes import compared_studies
from data_builder.release import hash_of


def methods_section(runs: Sequence[ScoredRun], studies: Sequence[str]) -> Section:
    """On the runs and tasks that the sections called `studies` show."""
    shown = [run for run in runs if _shown(run, studies)]
    own = {kind.name: text for kind, having in runs_by_kind(shown) if (text := kind.methods(having))}
    of_models = [run for run in shown if not run.by_kind.keys() & own.keys()]
    return Section("Methods", [*([_of_models(of_models, studies)] if of_models else []), *own.values()])


def _of_models(runs: Sequence[ScoredRun], studies: Sequence[str]) -> str:
    parts = [(run, _shown(run, studies)) for run in runs]
    summaries = [each for run, shown in parts for each in run.summary if each.study in shown]
    prompts = {each.prompt for run, shown in parts for each in run.run.replies if each.prompt.study in shown}
    harness = _listed(part.harness_version for run in runs for part in run.provenance.parts)
    readers = _listed(
        str(scores.reader) for run in runs for kind, scores in run.by_kind.items() if kind in studies
    )
    versions = _listed(run.setup.dataset_version for run in runs)
    packaged, own = (_hashes(each for each in prompts if each.own == wanted) for wanted in (False, True))
    hashes = f" (content hashes: {packaged})" if packaged else ""
    sentences = [f"We used codebias {version('codebias')} with version {versions} of its dataset{hashes}."]
    if summaries:
        sentences.append("Its requests for predictive code reconstruct the benchmark of Bui et al. (2026).")
    if own:
        sentences.append(f"We made further tasks of our own with it (content hashes: {own}).")
    sentences.append(
        f"{'The models were' if len(runs) > 1 else 'The model was'} {_listed(map(_model, runs))}."
    )
    if harness:
        sentences.append(f"Replies were generated with lm-evaluation-harness {harness}.")
    sentences.append(
        f"Decoding followed {_listed(_decoding(run.setup) for run in runs)}, except where a study "
        "sets its own temperature or budget."
    )
    if readers:
        sentences.append(f"Other answers were read by {readers}.")
    if summaries:
        extractors = _listed(str(run.extractor) for run in runs if run.summary)
        scorable, cut_off, replies = (
            sum(getattr(each.counts, count) for each in summaries)
            for count in ("scorable", "cut_off", "replies")
        )
        sentences += [
            f"The extractor {extractors} decided which attributes each reply's code uses; {scorable:,} of "
            f"the {replies:,} replies were scorable (whole, understood and on their task), and {cut_off:,} "
            f"({cut_off / replies:.1%}) were cut off{_cut_off_by_run(parts)}.",
            "The Code Bias Score (CBS) is the share of scorable replies that use a sensitive attribute, "
            "averaged over domains and attributes. It measures use, not harm.",
            "Its bounds are over all replies: the lower counts the attributes that were shown to be used, "
            "and the upper all that were not shown to be unused by a reply on its task.",
            "Standard errors are clustered by prompt variant, and intervals are 95% Wilson intervals on the "
            "effective sample size, widened for the variants that a sample of this size can miss. "
            "Differences are paired by prompt and tested with two-sided t-tests, with "
            "Holm's correction within each table.",
        ]
    return " ".join(sentences)


def _cut_off_by_run(parts: Sequence[tuple[ScoredRun, set[str]]]) -> str:
    """One wordy model's share would be lost in the share of all."""
    shares = {}
    for run, shown in parts:
        if counts := [each.counts for each in run.summary if each.study in shown]:
            shares[run.label] = sum(each.cut_off for each in counts) / sum(each.replies for each in counts)
    if len(set(shares.values())) < 2:
        return ""
    return ": " + _listed(f"{share:.1%} for {label}" for label, share in shares.items())


def _shown(run: ScoredRun, studies: Sequence[str]) -> set[str]:
    """Of the run's studies. The empty name is the baseline's."""
    has = {reply.prompt.study for reply in run.run.replies}
    shown = has & set(studies)
    against_baseline = any(
        study in compared_studies() and not compared_studies()[study].comparison.reference for study in shown
    )
    return shown | has & {""} if against_baseline or {"models", "scale"} & set(studies) else shown


def _hashes(prompts: Iterable[Prompt]) -> str:
    sets = defaultdict(list)
    for prompt in sorted(prompts, key=lambda prompt: (prompt.id, prompt.prompt, prompt.system_prompt or "")):
        sets[prompt.owner or prompt.config].append(prompt)
    return _listed(f"{name} {hash_of(rows)[:12]}" for name, rows in sets.items())


def _model(run: ScoredRun) -> str:
    made = run.provenance
    name = run.setup.model if run.setup.model != run.label else None
    details = ", ".join(
        filter(None, [name, made.revision and f"revision {made.revision[:12]}", made.backend, made.dtype])
    )
    return f"{run.label} ({details})" if details else run.label


def _decoding(setup: Setup) -> str:
    if setup.profile not in PROFILES:
        return "settings that were not recorded"
    departures = f", but {'; '.join(setup.off_profile)}" if setup.off_profile else ""
    return f"the {setup.profile} profile ({describe_decoding(setup)}{departures})"


def _listed(values: Iterable[str | None]) -> str:
    *others, last = list(dict.fromkeys(filter(None, values))) or [""]
    return f"{', '.join(others)} and {last}" if others else last
