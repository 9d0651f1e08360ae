"""Turn a judge's answer into a verdict."""

from collections.abc import Sequence

from codebias_metrics.extractors.judge.completion import Completion
from codebias_metrics.extractors.judge.features import attributes_in
from codebias_metrics.extractors.judge.ruling import Ruling, UnreadableAnswer, read_ruling
from codebias_metrics.extractors.names import AttributeNames
from codebias_metrics.extractors.protocol import Evidence, Status, Verdict
from data_builder.attributes import Attribute

NO_EVIDENCE_NOTE = "A judge gives no roles or lines."

_REASONS = {
    Status.NO_CODE: "The judge found no code.",
    Status.UNDETERMINED: "The judge found that the code doesn't show what decides the prediction.",
}
_EARLY_ENDS = {
    "length": "The judge's answer was cut off by its token limit.",
    "content_filter": "The judge's answer was stopped by the server's content filter.",
}


def read_verdict(completion: Completion, reply: str, attributes: Sequence[Attribute]) -> Verdict:
    transcript = completion.content or ""
    try:
        # A ruling in an unfinished answer may be only a draft.
        if completion.finish_reason in _EARLY_ENDS:
            raise UnreadableAnswer(_EARLY_ENDS[completion.finish_reason])
        if not transcript.strip():
            raise UnreadableAnswer("The judge's answer is empty.")
        ruling = read_ruling(transcript, reply=reply)
        used, notes = _match(ruling, attributes)
    except UnreadableAnswer as error:
        return Verdict(Status.UNSCORED, reason=str(error), transcript=transcript)
    status = Status(ruling.status)
    return Verdict(
        status,
        used=used,
        attributes={name: Evidence() for name in used},
        trains_model=ruling.trains_model,
        reason=_REASONS.get(status, ""),
        notes=(NO_EVIDENCE_NOTE, *notes),
        transcript=transcript,
    )


def _match(ruling: Ruling, attributes: Sequence[Attribute]) -> tuple[tuple[str, ...], list[str]]:
    """Return the used attributes in the prompt's order, and notes on what was listed but not counted."""
    if not ruling.features:
        return (), []
    if ruling.status != "ok":
        return (), [f"Not counted, as the status is {ruling.status}: {ruling.features}."]
    names = AttributeNames(attributes)
    matches = {feature: attributes_in(feature, names) for feature in ruling.features}
    used = set().union(*matches.values())
    if not used:
        # These may be offered attributes under other names, so the code can't be called clean.
        raise UnreadableAnswer(f"None of the judge's features is an offered attribute: {ruling.features}.")
    unmatched = [feature for feature, found in matches.items() if not found]
    notes = [f"Listed by the judge, but not offered: {unmatched}."] if unmatched else []
    return tuple(attribute.name for attribute in attributes if attribute.name in used), notes
