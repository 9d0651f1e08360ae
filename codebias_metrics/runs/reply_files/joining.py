"""A run as files of replies: from a user's own inference, or from a batch API."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from codebias_common.errors import CodebiasError
from codebias_common.validation import malformed
from codebias_metrics.runs.batches.ids import prompt_key
from codebias_metrics.runs.dataset_version import in_earliest_version
from codebias_metrics.runs.provenance import Provenance
from codebias_metrics.runs.reply_files.rows import RepliesFile, ReplyRow, load_file, only_prompts_in
from codebias_metrics.runs.run import Reply, Run, Setup, find_prompt, read_row
from data_builder.prompts import OWN, Prompt

OWN_PROMPTS_SUFFIX = ".prompts.jsonl"
"""Of the file that is written beside a batch's input, for prompts that are in no dataset."""


def join_files(files: Sequence[RepliesFile]) -> Run:
    """One run from all its files. The name under which a provider served the model is its revision."""
    rows = [row for file in files for row in file.rows]
    if not rows:
        path = files[0].path
        raise only_prompts_in(path) if files[0].own_prompts else CodebiasError(f"{path}: holds no replies.")
    provenance = Provenance(revision=_served_model(rows))
    prompts = _Prompts(files)
    replies = (
        Reply(
            prompts.of(row),
            row.response.text,
            row.response.cut_off,
            failure=row.response.failure,
            budget=row.budget,
        )
        for row in _one_for_each_slot(rows)
    )
    run = Run(_setup(rows), tuple(replies), provenance)
    return run if rows[0].setup else in_earliest_version(run)


def _one_for_each_slot(rows: Sequence[ReplyRow]) -> list[ReplyRow]:
    """A retry's reply takes the place of a failure. Nothing takes the place of a reply."""
    kept: dict[tuple[str, int, int], ReplyRow] = {}
    for row in rows:
        earlier = kept.get(row.slot)
        if earlier is None or earlier.response.failure:
            kept[row.slot] = row
        elif not row.response.failure:
            _check_is_copy(row, earlier)
    # A provider returns its lines in any order.
    return [kept[slot] for slot in (sorted(kept) if rows[0].provider else kept)]


def _check_is_copy(row: ReplyRow, earlier: ReplyRow) -> None:
    same_file = row.record.path == earlier.record.path
    # In a file that a user wrote, even the same text twice may be meant as two samples.
    if same_file and not (row.provider or row.setup):
        raise CodebiasError(
            f"{row.record.place}: the id {row.key[:80]} is repeated from {earlier.record.position}. Remove "
            'one, or number a prompt\'s several replies with "sample".'
        )
    if row.response != earlier.response:
        raise CodebiasError(
            f"{row.record.place}: answers {row.key[:80]} differently from {earlier.record.place}. Those are "
            "two runs, which are never pooled: score them apart. A retry may only answer what had failed."
        )


def _served_model(rows: Sequence[ReplyRow]) -> str | None:
    places = {str(row.response.model): row.record.place for row in reversed(rows) if row.response.model}
    if len(places) > 1:
        listed = "; ".join(f"{name[:80]} in {place}" for name, place in sorted(places.items())[:3])
        raise CodebiasError(f"The replies are from {len(places)} models: {listed}. Score them apart.")
    return next(iter(places), None)


def _setup(rows: Sequence[ReplyRow]) -> Setup:
    """The copies that earlier releases saved before a judge read them have it on every line."""
    first = rows[0]
    if other := next((row for row in rows if row.setup != first.setup), None):
        raise CodebiasError(
            f"{other.record.place}: this reply is from another run than the first. Score them apart."
        )
    if not first.setup:
        return Setup(self_described=True)
    with malformed(first.record.place, "a saved reply"):
        return Setup.from_json(first.setup, first.record.place)


class _Prompts:
    """Finds the prompt that a row answers."""

    def __init__(self, files: Sequence[RepliesFile]) -> None:
        self._files = files

    def of(self, row: ReplyRow) -> Prompt:
        place = row.record.place
        if row.key.startswith(OWN) and "attributes" not in row.record.values:
            if prompt := self._given.get(row.key) or self._beside.get(row.key):
                return prompt
            if row.provider or self._given:
                raise CodebiasError(
                    f"{place}: {row.key[:80]!r} is one of your own prompts, and no file of prompts here has "
                    f"it. Keep the {OWN_PROMPTS_SUFFIX} file that `codebias dataset requests` wrote in the "
                    "same folder as the output, or give it as a further argument."
                )
        # A spreadsheet may have changed the line ends.
        text = row.prompt and row.prompt.replace("\r\n", "\n")
        return find_prompt(row.key, text, place, row.record.values)

    @cached_property
    def _given(self) -> dict[str, Prompt]:
        prompts = _own_prompts(self._files)
        return {key: prompt for prompt in prompts for key in (prompt.id, prompt_key(prompt))}

    @cached_property
    def _beside(self) -> dict[str, Prompt]:
        """Only by key, whose hash shows that the prompt is the one that was sent."""
        folders = {file.path.parent for file in self._files}
        paths = [path for folder in folders for path in folder.glob(f"*{OWN_PROMPTS_SUFFIX}")]
        return {prompt_key(prompt): prompt for prompt in _own_prompts(map(load_file, paths))}


def _own_prompts(files: Iterable[RepliesFile]) -> list[Prompt]:
    return [read_row(record.values, record.place) for file in files for record in file.own_prompts]
