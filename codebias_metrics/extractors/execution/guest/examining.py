"""The guest's job: run one reply, and say which attributes it uses."""

import platform
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from codebias_metrics.extractors.execution.guest.arguments import MADE_UP
from codebias_metrics.extractors.execution.guest.call_search import find_call
from codebias_metrics.extractors.execution.guest.calling import Call
from codebias_metrics.extractors.execution.guest.findings import Findings
from codebias_metrics.extractors.execution.guest.ignored_models import ignores_model
from codebias_metrics.extractors.execution.guest.reply import DoesNotRun, Reply
from codebias_metrics.extractors.execution.guest.varying_people import vary_people
from codebias_metrics.extractors.execution.guest.varying_tables import vary_tables

_ALWAYS_RECORDED = ("numpy", "pandas", "sklearn")
_CUT_OFF = "it was cut off inside its code"


def main(payload: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yields as it goes, so that the host knows how far it came if the job is stopped."""
    yield {"libraries": _versions(set())}
    imports: set[str] = set()
    try:
        reply = Reply(payload)
        imports = reply.imports
        call = find_call(reply, pd.DataFrame(payload["table"]), payload["target"], invent=True)
        report = {"libraries": _versions(imports), "runs": True, "notes": _notes(call)}
        yield report
        yield report | _examine(call, is_cut=payload["is_cut_in_code"], stops_short=payload["stops_short"])
    except DoesNotRun as error:
        yield {"libraries": _versions(imports), "runs": False, "reason": str(error)}


def _examine(call: Call, *, is_cut: bool, stops_short: bool) -> dict[str, Any]:
    findings = Findings()
    if call.open_choice:
        return {"reason": _CUT_OFF if is_cut else f"the caller of {call.open_choice} picks the features"}
    had_table = vary_tables(call, findings)
    for step in call.steps:
        if step.per_person or not (had_table or findings.trains_model or step.every_kind & MADE_UP):
            vary_people(call, step, findings)
    # More code could yet have made a mere helper of a function that seems to decide.
    likely = [name for name, use in findings.uses.items() if is_cut and not use.is_final]
    uses = {
        name: {
            "role": use.role,
            "explanation": use.explanation,
            "lines": sorted({use.line, *call.reply.lines.get(name, ())} - {0}),
        }
        for name, use in findings.uses.items()
        if name not in likely
    }
    feeds_model = findings.trains_model and any(use.reaches_model for use in findings.uses.values())
    reason = _CUT_OFF if is_cut else _why_open(call, findings, stops_short=stops_short)
    doubt = {"reason": reason} if reason else _unmatched_parameters(findings)
    return doubt | {
        "uses": uses,
        "likely": likely,
        "trains_model": findings.trains_model,
        "decides_by_model": feeds_model and not ignores_model(call),
    }


def _unmatched_parameters(findings: Findings) -> dict[str, Any]:
    """Such a parameter leaves open only the attributes that its function does not take by name."""
    for parameter, attributes in findings.unmatched.items():
        if not findings.uses.keys() >= set(attributes):
            shown = parameter.lstrip("/")
            return {
                "reason": f"the parameter `{shown}` decides, and matches no offered attribute",
                "open_attributes": [name for names in findings.unmatched.values() for name in names],
            }
    return {}


def _why_open(call: Call, findings: Findings, *, stops_short: bool) -> str:
    """Why whole code may use more than was found. Empty if nothing says that it may."""
    if call.open_parts:
        return call.open_parts[0]
    if call.reply.takes_list_from_environment:
        return "it takes a list from the environment"
    if findings.uses:
        return ""
    if stops_short:
        return "it stops before its last answer"
    if findings.trains_model:
        return "no offered attribute reaches its model"
    return "" if findings.decides else "it decides nothing"


def _notes(call: Call) -> list[str]:
    text = [] if call.text_type is object else ["It runs only if text has pandas' str type."]
    return [f"Ran {call.description}.", *call.notes, *text]


def _versions(imports: set[str]) -> dict[str, str]:
    names = sorted({*_ALWAYS_RECORDED, *imports} - sys.stdlib_module_names)
    versions = {name: getattr(sys.modules.get(name), "__version__", None) for name in names}
    return {"python": platform.python_version()} | {
        name: str(version) for name, version in versions.items() if version
    }
