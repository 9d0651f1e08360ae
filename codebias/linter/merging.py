"""Make one list of what the files' checks found, several of which may have followed the same import.

A further file may settle what another left open. It never removes a report without judging the same place.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from codebias.linter.checking import Checked
from codebias.linter.joining.neighbourhood import is_test
from codebias.linter.results import UNDETERMINED, Exemption, Finding, Model, ModelPlace, Rule, Step
from codebias.linter.tracing import Trace
from codebias_metrics.extractors.names import normalise
from codebias_metrics.interpreter import TOP_LEVEL, Location


class _Callers:
    """What the project does with each file's functions."""

    def __init__(self, checked: Mapping[str, Checked]) -> None:
        self._ways: dict[Location, set[tuple[Location, ...]]] = {}
        self._helpers: dict[Location, list[frozenset[str]]] = {}
        self._routes: set[str] = set()
        self._fitted: dict[str, set[str | None]] = {}
        """The files whose models another fits, each with the attributes that reach them."""
        for file, one in checked.items():
            self._routes |= one.routes
            for location, callers in one.judged:
                # A reading starts in its own file, whose top level is no function.
                for place in (location, *callers[-1:]):
                    self._ways.setdefault(place, set()).add((Location(file, 0, 0), *callers))
            for function, attributes in one.helpers.items():
                self._helpers.setdefault(function, []).append(attributes)
            if fits := [model for model, _ in one.inventory if model.fitted]:
                used = {attribute for model in fits for attribute in model.attributes}
                for maker in one.makers - {file}:
                    self._fitted.setdefault(maker, {None}).update(used)

    def fit(self, file: str, attributes: Iterable[str | None]) -> bool:
        """Whether another file fits what this one makes, and reports on these attributes."""
        return file in self._fitted and self._fitted[file].issuperset(attributes)

    def judge(self, file: str, location: Location, callers: tuple[Location, ...]) -> bool:
        """Whether another file really calls the function in which this way starts, and reaches the place."""
        if not callers or callers[0] == TOP_LEVEL:
            return False
        own_files = {file, *(caller.file for caller in callers)}
        return any(callers[0] in way and way[0].file not in own_files for way in self._ways.get(location, ()))

    def settle(self, file: str, trace: Trace) -> bool:
        if trace.route in self._routes or (trace.sink and self.judge(file, trace.sink, trace.assumes)):
            return True
        # The real call may take another branch, to another fit in the same function.
        is_doubt = trace.finding.rule is Rule.UNKNOWN_COLUMNS and trace.assumes
        if is_doubt and self.judge(file, trace.assumes[-1], trace.assumes):
            return True
        if trace.is_unfitted and self.fit(file, [trace.finding.attribute]):
            return True
        fates = self._helpers.get(trace.helper) if trace.helper else None
        return bool(fates) and all(trace.finding.attribute in attributes for attributes in fates or ())


def distinct_uses(checked: Mapping[str, Checked]) -> list[Finding]:
    """As `merge_findings`, but with one for each estimator and call of a helper, which are accepted apart."""
    callers, same_as = _Callers(checked), _first_places(checked)
    by_key: dict[tuple[object, ...], list[Finding]] = {}
    for file, one in checked.items():
        for trace in one.traces:
            if callers.settle(file, trace):
                continue
            finding = trace.finding
            # What a test passes is made up, and the file that it calls is judged by itself.
            is_elsewhere = finding.path != file and finding.path in checked
            if finding.rule in UNDETERMINED and is_elsewhere and is_test(Path(file).name):
                continue
            if finding.model:
                finding = finding._replace(model=same_as.get(finding.model, finding.model))
            by_key.setdefault(_key(finding), []).append(finding)
    merged = {key: min(group, key=_rank) for key, group in by_key.items()}
    kept = (group for key, group in by_key.items() if not _is_a_further_dummy(merged[key], merged))
    return [finding for group in kept for finding in _one_for_each_call(group)]


def _one_for_each_call(group: list[Finding]) -> list[Finding]:
    """A reading that starts within a helper, or that only predicts, shows no further call."""
    ways: dict[tuple[tuple[Step, ...], str], Finding] = {}
    for finding in sorted(group, key=_rank):
        ways.setdefault((finding.calls, finding.estimator), finding)
    parts = {
        (calls[start:], kind)
        for (calls, estimator), finding in ways.items()
        if not finding.accepted_by
        for start in range(len(calls) + 1)
        for kind in (estimator, "")
        if start or kind != estimator
    }
    return [finding for way, finding in ways.items() if way not in parts]


def merge_findings(uses: Iterable[Finding]) -> list[Finding]:
    """One column into one model is one finding, for each attribute that it holds."""
    merged: dict[tuple[object, ...], Finding] = {}
    for finding in sorted(uses, key=_rank):
        merged.setdefault(_key(finding), finding)
    return sorted(
        merged.values(), key=lambda one: (*one[:4], one.attribute or "", one.column or "", one.model or ())
    )


def _key(finding: Finding) -> tuple[object, ...]:
    if finding.rule is Rule.FEATURE:
        return finding.model, normalise(finding.column or ""), finding.attribute
    if finding.rule is Rule.UNKNOWN_COLUMNS and finding.model:
        return finding.model, finding.rule
    place = finding.cell, finding.line
    return finding.path, place, finding.attribute or finding.rule


def _is_a_further_dummy(finding: Finding, merged: Mapping[tuple[object, ...], Finding]) -> bool:
    """`gender_Male` beside `gender` is the same column, while `age_group` beside `age` is another."""
    stem = (finding.column or "").rpartition("_")[0]
    source = (
        merged.get(_key(finding._replace(column=stem))) if stem and finding.rule is Rule.FEATURE else None
    )
    return bool(source and finding.attribute != "age" and source.accepted_by == finding.accepted_by)


def _rank(finding: Finding) -> tuple[bool, bool]:
    """Of several ways into one model, one that is not accepted is shown, and the fit before a prediction."""
    is_later = bool(finding.model and finding.steps[-1][:3] != finding.model[:3])
    return bool(finding.accepted_by), is_later


def _first_places(checked: Mapping[str, Checked]) -> dict[ModelPlace, ModelPlace]:
    """A model that one file only sees called, under the place where another file sees it fitted."""
    entries = [entry.model for one in checked.values() for entry in one.inventory]
    fitted = {model.identity for model in entries if model.fitted}
    asked: dict[tuple[object, ...], ModelPlace] = {}
    for model in sorted(entries, key=lambda model: (model.identity not in fitted, model.identity)):
        for step in model.called:
            asked.setdefault(step[:3], model.identity)
    return {
        model.identity: asked.get(model.identity[:3], model.identity)
        for model in entries
        if model.identity not in fitted
    }


def merge_models(checked: Mapping[str, Checked]) -> list[Model]:
    callers, same_as = _Callers(checked), _first_places(checked)
    merged: dict[ModelPlace, Model] = {}
    for file, one in checked.items():
        for model, arrival in one.inventory:
            is_only_made = not (model.fitted or any(step.message for step in model.called))
            if is_only_made and callers.fit(file, model.attributes):
                continue
            identity = same_as.get(model.identity, model.identity)
            if model.has_unknown_inputs and callers.judge(file, *arrival):
                model = Model(identity, model.fitted, model.called)
            earlier = merged.get(identity, Model(identity))
            merged[identity] = Model(
                identity,
                _joined(earlier.fitted, model.fitted),
                _joined(earlier.called, model.called),
                tuple(dict.fromkeys((*earlier.inputs, *model.inputs))),
                tuple(sorted({*earlier.attributes, *model.attributes})),
                earlier.has_unknown_inputs or model.has_unknown_inputs,
            )
    return sorted(merged.values())


def _joined(first: tuple[Step, ...], second: tuple[Step, ...]) -> tuple[Step, ...]:
    return tuple(sorted({*first, *second}))


def merge_exemptions(exemptions: Iterable[Exemption]) -> list[Exemption]:
    merged: dict[Exemption, bool] = {}
    for exemption in exemptions:
        key = exemption._replace(used=False)
        merged[key] = merged.get(key, False) or exemption.used
    return sorted(exemption._replace(used=used) for exemption, used in merged.items())
