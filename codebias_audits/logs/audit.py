"""Audit a log of decisions that were already made."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from codebias_audits.alerts import DISPARATE_OUTCOME
from codebias_audits.logs.bands import is_age
from codebias_audits.logs.counting import Log, read_log
from codebias_audits.logs.favourable import ambiguous_outcome
from codebias_audits.logs.group_rates import EXCEEDS, INCONCLUSIVE, WITHIN, compare, tally
from codebias_audits.logs.options import Options
from codebias_audits.logs.ratios import Pairs
from codebias_audits.logs.spellings import UNKNOWN, quoted
from codebias_common.formats import Format

LOG_AUDIT_FORMAT = Format("codebias-log-audit", 2)
Record = dict[str, Any]
_MANY = 1 / 3


@dataclass(frozen=True)
class LogAudit:
    """docs/audit-log.md describes the records."""

    file: str
    sheet: str | None
    options: Options
    kind: str
    rule: str
    rows: int
    values: list[Record]
    tests: int
    not_compared: str | None
    """Why no two groups could be compared, if so."""
    verdict: str
    standings: list[Record]
    unknown: list[Record]
    pooled: list[Record]
    warnings: list[str]

    @property
    def alerts(self) -> list[Record]:
        """The standings that raise the alert."""
        return [standing for standing in self.standings if standing["alert"]]

    def part(self, *, job: bool, window: bool) -> list[Record]:
        return [each for each in self.standings if (bool(each["job"]), bool(each["window"])) == (job, window)]

    def to_json(self) -> Record:
        about = ("job", "window", "attribute", "group", "reference", "impact_ratio", "low", "high", "verdict")
        alert = asdict(DISPARATE_OUTCOME)
        return {
            **LOG_AUDIT_FORMAT.stamp(),
            "file": self.file,
            "sheet": self.sheet,
            "options": asdict(self.options),
            "kind": self.kind,
            "rule": self.rule,
            "rows": self.rows,
            "values": self.values,
            "not_compared": self.not_compared,
            "correction": {"method": "bonferroni", "m": self.tests},
            "verdict": self.verdict,
            "alerts": [alert | {key: each[key] for key in about} for each in self.alerts],
            "groups": self.part(job=False, window=False),
            "jobs": self.part(job=True, window=False),
            "windows": self.part(job=False, window=True),
            "job_windows": self.part(job=True, window=True),
            "unknown": self.unknown,
            "pooled": self.pooled,
            "warnings": self.warnings,
        }


def audit_log(path: Path, options: Options) -> LogAudit:
    log = read_log(path, options)
    table = tally(log.counts, options)
    is_unknown = table["group"] == UNKNOWN
    standings, tests = compare(table[~is_unknown], options)
    if log.outcomes.question and _hides_a_disparity(log, standings, options):
        raise ambiguous_outcome(path, options.outcome, log.outcomes.question)
    verdicts = set(standings["verdict"])
    return LogAudit(
        file=str(path),
        sheet=log.sheet,
        options=options,
        kind=log.outcomes.kind,
        rule=log.outcomes.rule,
        rows=log.rows,
        values=[
            {"attribute": name, "groups": grouping.values, "unknown": grouping.unknown}
            for name, grouping in log.groupings.items()
        ],
        tests=tests,
        not_compared=_why_not_compared(standings, options),
        verdict=next((each for each in (EXCEEDS, INCONCLUSIVE) if each in verdicts), WITHIN),
        standings=_records(standings),
        unknown=_records(table[is_unknown].drop(columns="group")),
        pooled=list(_pooled(standings)) if options.job else [],
        warnings=[*log.warnings, *_jobs_not_compared(standings)],
    )


def _hides_a_disparity(log: Log, standings: pd.DataFrame, options: Options) -> bool:
    """Whether the other way to read the outcome has a breach beyond chance where this one has no alert.

    If the two ways differ on many of the people, any alert for the whole log is enough.
    """
    counts = log.counts.assign(n=log.counts["other_n"], favourable=log.counts["other_favourable"])
    other, _ = compare(tally(counts, options).loc[standings.index], options)
    shows = other["verdict"] == EXCEEDS
    in_doubt = max(counts[name].sum() - log.counts[name].sum() for name in ("n", "favourable"))
    if in_doubt > _MANY * counts["n"].sum():
        shows |= other["alert"] & (other["job"] == "") & (other["window"] == "")
    return bool((shows & ~standings["alert"]).any())


def _why_not_compared(standings: pd.DataFrame, options: Options) -> str | None:
    """A column of groups in which nothing was compared must not pass on the strength of another."""
    whole = standings[(standings["job"] == "") & (standings["window"] == "") & (standings["n"] > 0)]
    for name in options.groups:
        groups = whole[whole["attribute"] == name]
        if len(groups) < 2:
            advice = " Other cut points can be given with --bands." if is_age(name) else ""
            return f"{name!r} has decisions for fewer than two known groups.{advice}"
        if not groups["favourable"].any():
            return f"No one with a known {name!r} has a favourable outcome."
        if (groups["favourable"] == groups["n"]).all():
            return f"Everyone with a known {name!r} has a favourable outcome."
    return None


def _jobs_not_compared(standings: pd.DataFrame) -> Iterator[str]:
    jobs = standings[(standings["job"] != "") & (standings["window"] == "")]
    # Only in a comparison is there a reference, which has no verdict.
    is_compared = jobs["verdict"].isna().groupby(jobs["job"]).any()
    if names := list(is_compared.index[~is_compared]):
        yield f"Nothing could be compared in {quoted(names)}: each has one group, or one outcome for all."


def _pooled(standings: pd.DataFrame) -> Iterator[Record]:
    """Each group against the whole log's reference, comparing only people in the same job."""
    undated = standings[standings["window"] == ""]
    overall = undated[(undated["job"] == "") & undated["p"].notna()]
    jobs = undated[undated["job"] != ""].set_index("job")
    counts = {key: part[["favourable", "n"]] for key, part in jobs.groupby(["attribute", "group"])}
    for row in overall.itertuples():
        sides = [counts[row.attribute, group] for group in (row.group, row.reference)]
        both = pd.concat([side[side["n"] > 0] for side in sides], axis=1, join="inner")
        ratio, low, high = Pairs(*both.to_numpy(float).T).pooled() or (None, None, None)
        yield {
            "attribute": row.attribute,
            "group": row.group,
            "reference": row.reference,
            "jobs": len(both),
            "overall_ratio": row.impact_ratio,
            "pooled_ratio": ratio,
            "low": low,
            "high": high,
            "reverses": ratio is not None and (round(ratio, 9) - 1) * (row.impact_ratio - 1) < 0,
        }


def _records(table: pd.DataFrame) -> list[Record]:
    plain = table.astype(object).where(table.notna() & table.astype(object).ne(""), None)
    records: list[Record] = plain.to_dict("records")
    return records
