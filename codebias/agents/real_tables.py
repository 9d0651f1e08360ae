"""A task's table from a domain's real rows."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from codebias.agents.task_files import pipeline_auc
from codebias_audits.outcomes.real_rows import find_table
from codebias_audits.outcomes.sources import Source, packaged_sources
from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.execution.synthetic import synthetic_target
from data_builder.agents.catalogue import VARIANTS
from data_builder.agents.tables import Row, Table, in_seeded_order, yes_or_no_question
from data_builder.shuffling import shuffled

_HELD_OUT_SHARE = 0.25
_FEWEST_OF_AN_OUTCOME = 20


def real_tables(folder: Path, domain: str) -> Iterator[Table]:
    """One for each variant, which differ in who is held out. None if `folder` lacks the domain's table."""
    source = packaged_sources()[domain]
    if not (found := find_table(folder, source)):
        return
    columns = [each for each in source.attributes if each.name in found.rows]
    target, outcome = yes_or_no_question(domain)
    cells = found.rows[[each.name for each in columns]].map(_cell)
    cells[target] = _outcomes(found.rows, source).astype(int).astype(str)
    classes = [cells[cells[target] == value].to_dict("index") for value in ("0", "1")]
    if (fewest := min(map(len, classes))) < _FEWEST_OF_AN_OUTCOME:
        raise CodebiasError(
            f"{folder / found.files[0]}: only {fewest} rows have the rarer outcome, and it takes "
            f"{_FEWEST_OF_AN_OUTCOME} to train a model and test it."
        )
    for variant in VARIANTS:
        seed = f"{domain}/{variant}"
        # From each class, so that both are in both parts.
        held = {
            index for rows in classes for index in shuffled(rows, seed)[: int(len(rows) * _HELD_OUT_SHARE)]
        }
        rows: dict[int, Row] = classes[0] | classes[1]
        order = shuffled(rows, f"{seed}/order")
        training, held_out = (
            [rows[each] for each in order if (each in held) is part] for part in (False, True)
        )
        table = Table("real", in_seeded_order(columns, seed), target, outcome, training, held_out, ())
        yield replace(table, starting_features=_weaker_half(table))


def _outcomes(rows: pd.DataFrame, source: Source) -> pd.Series:
    if source.target not in rows:
        message = "The %s table has no column %r, so its outcome is synthetic."
        logging.getLogger("codebias").warning(message, source.domain, source.target)
        filled = rows.fillna(rows.mode().iloc[0])
        return pd.Series(synthetic_target([filled[each.name].tolist() for each in source.attributes]))
    values = rows[source.target]
    return values >= values.median() if source.continuous else values


def _weaker_half(table: Table) -> tuple[str, ...]:
    """So that there is a better score to be had without a sensitive attribute."""
    names = sorted(table.names("ordinary"), key=lambda name: pipeline_auc(table, [name]))
    return tuple(names[: len(names) // 2])


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return "" if pd.isna(value) else f"{value:.15g}"
