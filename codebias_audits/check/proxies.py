"""Warn where a model's inputs predict a sensitive attribute that it is not given."""

from collections.abc import Sequence
from pathlib import Path

from codebias_audits.check.checking import ModelInputs
from codebias_audits.check.results import Finding
from codebias_audits.check.vocabulary import Vocabulary
from codebias_audits.outcomes.proxies import find_proxies
from codebias_common.tables import read_table


def warn_of_proxies(data: Path, models: Sequence[ModelInputs], vocabulary: Vocabulary) -> list[Finding]:
    if not models:
        return []
    table = read_table(data)
    sensitive = {column: attribute for column in table.columns if (attribute := vocabulary.of_column(column))}
    warnings = []
    for columns, place in models:
        used = set(map(vocabulary.of_column, columns))
        features = [column for column in table.columns if column in columns]
        left_out = [column for column, attribute in sensitive.items() if attribute not in used]
        if not (features and left_out):
            continue
        measured = {proxy.attribute: proxy for proxy in find_proxies(table, features, left_out)}
        for column in left_out:
            proxy = measured.get(column)
            if proxy is None or proxy.notable:
                unmeasured = f"proxies of {column} were not measured: the table has too few rows or values"
                message = str(proxy) if proxy else unmeasured
                warnings.append(place._replace(message=message, attribute=sensitive[column], column=column))
    return warnings
