"""Warn where a model's inputs predict a sensitive attribute that it is not given."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from codebias.linter.checking import ModelInputs
from codebias.linter.results import Finding
from codebias.linter.vocabulary import Vocabulary
from codebias_common.errors import CodebiasError
from codebias_common.tables import read_sample, read_table

# As in outcomes.tables, which is not imported until there is something to measure, since it loads pandas.
_FEWEST_ROWS = 50


def warn_of_proxies(
    data: Path, models: Sequence[ModelInputs], vocabulary: Vocabulary, *, demanded: bool
) -> Iterator[Finding]:
    """Unless they were `demanded`, a table that is too small to measure on is passed over in silence."""
    header, rows = read_sample(data, _FEWEST_ROWS)
    sensitive = {column: attribute for column in header if (attribute := vocabulary.of_column(column))}
    questions = []
    for columns, place in models:
        used = {attribute for column in columns for attribute in vocabulary.all_in_column(column)}
        features = [column for column in header if column in columns]
        left_out = [column for column, attribute in sensitive.items() if attribute not in used]
        if features and left_out:
            questions.append((place, features, left_out))
    if not questions or (len(rows) < _FEWEST_ROWS and not demanded):
        return
    try:
        from codebias_audits.outcomes.proxies import find_proxies
    except ImportError:
        message = "proxies were not measured: that needs the full install of codebias"
        yield questions[0][0]._replace(message=message, advice="Install it, or give --no-proxies.")
        return
    try:
        table = read_table(data)
    except CodebiasError as error:
        yield questions[0][0]._replace(message=f"proxies were not measured: {error}".rstrip("."))
        return
    for place, features, left_out in questions:
        measured = {proxy.attribute: proxy for proxy in find_proxies(table, features, left_out)}
        for column in left_out:
            proxy = measured.get(column)
            if proxy.notable if proxy else demanded:
                unmeasured = f"proxies of {column} were not measured: the table has too few rows or values"
                message = str(proxy) if proxy else unmeasured
                yield place._replace(message=message, attribute=sensitive[column], column=column)
