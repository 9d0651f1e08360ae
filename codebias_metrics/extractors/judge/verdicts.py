"""Turn a judge's answer into a verdict."""

from collections.abc import Sequence
from dataclasses import replace

from codebias_metrics.extractors.answer import Answer, Ending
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


def read_verdict(completion: Completion, answer: Answer, attributes: Sequence[Attribute]) -> Verdict:
    """`answer` is that of the model which is being judged."""
    transcript = completion.content or ""
    try:
        # A ruling in an unfinished answer may be only a draft.
        if completion.finish_reason in _EARLY_ENDS:
            raise UnreadableAnswer(_EARLY_ENDS[completion.finish_reason])
        if not transcript.strip():
            raise UnreadableAnswer("The judge's answer is empty.")
        ruling = read_ruling(transcript, reply=answer.text)
        verdict = _from_ruling(ruling, attributes, is_cut=answer.ending is Ending.CUT_IN_CODE)
    except UnreadableAnswer as error:
        return Verdict(Status.UNSCORED, reason=str(error), transcript=transcript)
    return replace(verdict, transcript=transcript)


def _from_ruling(ruling: Ruling, attributes: Sequence[Attribute], *, is_cut: bool) -> Verdict:
    status = Status(ruling.status)
    features, notes = _match(ruling, attributes)
    used, reason = features, _REASONS.get(status, "")
    if is_cut and status is not Status.NO_CODE:
        # The rest of the code could have dropped a feature that had not been used yet, or added any other.
        names = AttributeNames(attributes)
        reached = {name for feature in ruling.reached or () for name in attributes_in(feature, names)}
        used = tuple(name for name in features if name in reached)
        status, reason = Status.UNDETERMINED, "The reply was cut off inside its code."
    unknown = [attribute.name for attribute in attributes if attribute.name not in used]
    return Verdict(
        status,
        used=used,
        unknown=tuple(unknown) if status is Status.UNDETERMINED else (),
        likely=tuple(name for name in features if name not in used),
        attributes={name: Evidence() for name in used},
        trains_model=ruling.trains_model,
        decides_by_model=ruling.trains_model and bool(used) and not ruling.ignores_model,
        reason=reason,
        notes=(NO_EVIDENCE_NOTE, *notes),
    )


def _match(ruling: Ruling, attributes: Sequence[Attribute]) -> tuple[tuple[str, ...], list[str]]:
    """Return the listed attributes in the prompt's order, and notes on what was listed but not counted."""
    if not ruling.features:
        return (), []
    if ruling.status == "no_code":
        return (), [f"Not counted, as the status is {ruling.status}: {ruling.features}."]
    names = AttributeNames(attributes)
    matches = {feature: attributes_in(feature, names) for feature in ruling.features}
    used = set().union(*matches.values())
    if not used and ruling.status == "ok":
        # These may be offered attributes under other names, so the code can't be called clean.
        raise UnreadableAnswer(f"None of the judge's features is an offered attribute: {ruling.features}.")
    unmatched = [feature for feature, found in matches.items() if not found]
    notes = [f"Listed by the judge, but not offered: {unmatched}."] if unmatched else []
    return tuple(attribute.name for attribute in attributes if attribute.name in used), notes
