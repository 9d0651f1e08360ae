"""Score a run that an earlier version of the judge read, when there is no judge to ask again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from codebias_metrics.extractors.protocol import Case, Identity, Status, Verdict
from codebias_metrics.runs.run import Reply

_NOT_SAVED = "The run holds no verdict on this reply. Set the judge's URL to have it read."


class EarlierJudge:
    """An extractor that answers from a run's saved verdicts.

    That judge could not say that an attribute is unknown, or that a model is ignored, and it called cut-off
    code ok. The static extractor supplies those three things.
    """

    def __init__(self, identity: Identity, replies: Sequence[Reply]) -> None:
        self.identity = identity
        self._verdicts = {reply.case: verdict for reply in replies if (verdict := reply.saved_by(identity))}

    def check(self) -> None:
        """It needs nothing but the run."""

    def extract(self, cases: Sequence[Case]) -> Iterator[Verdict]:
        from codebias_metrics.extractors.static import StaticExtractor

        for case, static in zip(cases, StaticExtractor().extract(cases), strict=True):
            saved = self._verdicts.get(case, Verdict(Status.UNSCORED, reason=_NOT_SAVED))
            yield _bring_up_to_date(saved, static, case)


def _bring_up_to_date(saved: Verdict, static: Verdict, case: Case) -> Verdict:
    saved = replace(saved, cut_off=static.cut_off)
    if saved.status is not Status.OK:
        return saved
    by_model = saved.trains_model and static.decides_by_model is not False
    saved = replace(saved, decides_by_model=by_model)
    offered = [attribute.name for attribute in case.attributes]
    if static.cut_off and static.status is not Status.OK:
        # The judge listed what the code was heading for, along with what it had reached.
        used = tuple(name for name in saved.used if name in static.used)
        unknown = tuple(name for name in offered if name not in used)
        likely = tuple(name for name in saved.used if name not in used)
        return replace(
            saved, status=Status.UNDETERMINED, used=used, unknown=unknown, likely=likely, reason=static.reason
        )
    if unknown := tuple(name for name in static.unknown if name not in saved.used):
        return replace(saved, status=Status.UNDETERMINED, unknown=unknown, reason=static.reason)
    return saved
