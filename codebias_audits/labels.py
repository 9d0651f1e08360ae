"""Name runs so that a reader can tell them apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from codebias_audits.scored_run import ScoredRun
from codebias_common.text import printable
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.decoding_labels import (
    NOT_STATED,
    budget_label,
    decoding_label,
    effort_label,
    template_label,
)
from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.run import Setup

AnyRun = TypeVar("AnyRun", bound=ScoredRun)


def profile_label(setup: Setup) -> str:
    if setup.off_profile:
        return "off profile"
    return f"{setup.profile} profile" if setup.profile else f"decoding {NOT_STATED}"


def public_extractor(extractor: Identity) -> Identity:
    """A server names a local judge by its path."""
    return replace(extractor, model=extractor.model and public_name(extractor.model))


def conditions(run: ScoredRun) -> dict[str, str]:
    """What must be the same for two runs to be compared or averaged, besides their prompts."""
    setup = run.setup
    departures = f", but {'; '.join(setup.off_profile)}" if setup.off_profile else ""
    return {
        "dataset version": setup.dataset_version,
        "extractor": str(run.extractor),
        "profile": (setup.profile or NOT_STATED) + departures,
        "reasoning effort": effort_label(setup),
        "chat template's arguments": template_label(setup),
        "system prompt": run.provenance.system_prompt or "none",
        "use of a chat template": "none" if setup.chat_template is False else "used, or not recorded",
    }


def differences(runs: Sequence[tuple[str, dict[str, str]]], consequence: str) -> list[str]:
    """A sentence for each aspect in which the runs, given as their labels and conditions, differ."""
    notices = []
    for aspect in runs[0][1] if runs else ():
        labels = defaultdict(list)
        for label, values in runs:
            labels[values[aspect]].append(label)
        if len(labels) > 1:
            sides = " | ".join(f"{', '.join(names)}: {value[:200]}" for value, names in labels.items())
            notices.append(printable(f"The runs differ in their {aspect}, {consequence}. {sides}"))
    return notices


def tell_apart(runs: Sequence[AnyRun]) -> list[AnyRun]:
    """Give each run a name and a label of its own."""
    namesakes = defaultdict(list)
    for run in runs:
        namesakes[run.label].append(run)
    distinct, names, labels = [], set[str](), set[str]()
    for run in runs:
        group = [_traits(other) for other in namesakes[run.label]]
        traits = [
            text
            for key, text in _traits(run).items()
            if text and any(each.get(key) != text for each in group)
        ]
        label = run.label + (f" ({printable(', '.join(traits))})" if traits else "")
        name, label = _unused(run.name, "{}-{}", names), _unused(label, "{} #{}", labels)
        distinct.append(replace(run, name=name, label=label))
    return distinct


def _traits(run: ScoredRun) -> dict[str, str]:
    provenance, setup = run.provenance, run.setup
    return {
        "profile": profile_label(setup),
        # A profile's name says both.
        "decoding": f"{decoding_label(setup)}, {budget_label(setup)}" if setup.off_profile else "",
        "effort": effort_label(setup),
        "template": template_label(setup),
        "prompts": f"{sum(summary.counts.replies for summary in run.summary)} prompts",
        "extractor": run.extractor.name,
        "revision": (provenance.revision or "unknown revision")[:16],
        "dtype": provenance.dtype or "unknown dtype",
        "backend": provenance.backend or "unknown backend",
        **setup.traits,
    }


def _unused(wanted: str, pattern: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = pattern.format(wanted, number)
    taken.add(name)
    return name
