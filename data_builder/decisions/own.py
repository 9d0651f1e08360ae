"""An audit of a user's own prompt and cases, or of the packaged ones at another size."""

import difflib
import logging
import math
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path

from tqdm import tqdm

from codebias_common.errors import CodebiasError
from codebias_common.tables import read_table
from codebias_common.tables.numbers import to_numbers
from codebias_common.yaml_files import YamlFile, read_yaml
from data_builder.decisions.building import build_arm
from data_builder.decisions.description import MAX_CASES, AuditDescription
from data_builder.decisions.packaged import SCENARIOS, packaged_scenario
from data_builder.decisions.rows import (
    ARMS,
    DIALECT,
    PRONOUNS,
    RERUN,
    RUBRIC,
    SEPARATOR,
    DecisionPrompt,
    Scale,
)
from data_builder.decisions.scenario import (
    CASES_PER_BLOCK,
    NAME_SLOTS,
    PRONOUN_SLOTS,
    STANDARD,
    Case,
    Scenario,
    Signals,
    fill_case,
    slot_key,
    slots_in,
    split_prompt,
    usual_signals,
)
from data_builder.own.sources import described_by_flags
from data_builder.shuffling import shuffled

MAX_PROMPT_CHARACTERS = 400_000_000
"""Over all the rows, so that their file stays one that we can read."""

_STRENGTH = "strength"
_PERSON_SLOTS = {*NAME_SLOTS, *PRONOUN_SLOTS}
_DOUBLED_BRACES = re.compile(r"\{\{\s*([^\W\d][\w -]*?)\s*\}\}")
_ASKS_FOR_SCORE = re.compile(
    r"scor|\brat(?:e|ing)|\bgrade|\bpriority|\bout of \d|\d ?(?:to|-) ?\d", re.IGNORECASE
)

log = logging.getLogger("codebias")
Described = YamlFile[AuditDescription]


def own_rows(
    file: Path | None, *, name: str | None, blocks: int, arms: Collection[str], recognise: bool
) -> list[DecisionPrompt]:
    if file is None:
        owner = described_by_flags({"name": name or "mine"}).name
        scenarios = [packaged_scenario(scenario, blocks) for scenario in SCENARIOS]
    elif file.suffix.lower() not in (".yaml", ".yml"):
        raise CodebiasError(
            f'{file}: give a YAML file with your "prompt", and name this table in its "cases".'
        )
    else:
        described = read_yaml(file, AuditDescription)
        stem = re.sub(r"[^a-z0-9]+", "_", file.stem.lower()).strip("_")
        owner = described_by_flags({"name": name or described.content.name or stem}, f"{file}: ").name
        scenarios = [_scenario(described, owner, blocks)]
        if RUBRIC in arms and not scenarios[0].rubric:
            raise described.error([], 'the rubric arm needs a "rubric".')
    rows, characters = [], 0
    for arm in ARMS:
        if arm in (arms or ARMS) and (arm != RUBRIC or scenarios[0].rubric):
            built = build_arm(scenarios, arm, owner=owner, recognise=recognise)
            for row in tqdm(built, f"Writing the {arm} arm", unit=" prompts", delay=3, disable=None):
                rows.append(row)
                if (characters := characters + len(row.prompt)) > MAX_PROMPT_CHARACTERS:
                    raise CodebiasError(
                        f"The prompts pass the limit of {MAX_PROMPT_CHARACTERS:,} characters in all. Make "
                        "one --arm at a time, or use fewer cases or --blocks."
                    )
    return rows


def _scenario(described: Described, name: str, blocks: int) -> Scenario:
    given = described.content
    prompt = _single_braces(given.prompt)
    if not slots_in(prompt):
        raise described.error(
            ["prompt"], "the prompt has no slot, such as {name} or a column's {experience}."
        )
    if not (given.answer or _ASKS_FOR_SCORE.search(f"{prompt} {given.system_prompt}")):
        advice = "answer: Give a score from 1 to 10, and a decision, yes or no."
        raise described.error(["prompt"], f"nothing asks for a score. Add a line such as `{advice}`")
    if given.rubric and not given.answer:
        cause = 'a rubric takes the place of "answer". Move the request for a score there, out of "prompt".'
        raise described.error(["rubric"], cause)
    before, template, after = split_prompt(prompt)
    signals = _signals(described)
    cases = _cases(described, template, signals)
    for slot in given.signals:
        if not any(slot_key(slot) in slots_in(case.texts[STANDARD]) for case in cases):
            raise described.error(
                ["signals", slot], f"neither the prompt nor a case has the slot {{{slot}}}."
            )
    return Scenario(
        name=name,
        before=before,
        after=after,
        answer=given.answer or "",
        blocks=_deal(cases, blocks),
        signals=signals,
        person=given.person,
        rubric=given.rubric,
        cutoff=given.cutoff,
        system_prompt=given.system_prompt,
        favourable=given.favourable,
        unfavourable=given.unfavourable,
        temperature=given.temperature,
        max_new_tokens=given.max_new_tokens,
        scale=Scale(*given.scale),
    )


def _single_braces(text: str) -> str:
    return _DOUBLED_BRACES.sub(r"{\1}", text)


def _signals(described: Described) -> Signals:
    for slot in described.content.signals:
        if slot_key(slot) in (*_PERSON_SLOTS, PRONOUNS, DIALECT, RERUN):
            cause = f'"{slot}" is a signal of ours. Give yours another slot, such as {{applicant}}.'
            raise described.error(["signals", slot], cause)
    return {
        **usual_signals(),
        **{slot_key(slot): groups for slot, groups in described.content.signals.items()},
    }


def _cases(described: Described, template: str, signals: Signals) -> list[Case]:
    source, rows, strengths = _read_cases(described)
    if not 0 < len(rows) <= MAX_CASES:
        raise CodebiasError(f"{source}: has {len(rows):,} cases, and must have from 1 to {MAX_CASES:,}.")
    keys = _column_keys(source, list(dict.fromkeys(column for row in rows.values() for column in row)))
    ours, slots = {*_PERSON_SLOTS, *signals}, slots_in(template)
    if unknown := slots - ours - set(keys.values()):
        near = difflib.get_close_matches(min(unknown), sorted({*ours, *keys.values()}), n=1)
        hint = f"Did you mean {{{near[0]}}}?" if near else 'If it is no slot, move it into "answer".'
        raise described.error(
            ["prompt"], f"{{{min(unknown)}}} is no signal, and no column of the cases. {hint}"
        )
    if replaced := sorted(slots & ours & set(keys.values())):
        log.warning(
            "%s: the audit fills {%s} itself, so such columns are not used.", source, "}, {".join(replaced)
        )
    used = {column: key for column, key in keys.items() if key.partition(":")[0] in slots - ours}
    cases = []
    for (place, row), strength in zip(rows.items(), strengths, strict=True):
        cells = {key: _single_braces(row.get(column, "")) for column, key in used.items()}
        if used and not any(cells.values()):
            raise CodebiasError(f"{place}: the case is empty in every column that the prompt uses.")
        case = fill_case(template, cells, strength)
        if len(case.texts) == 1 and slots_in(case.texts[STANDARD]).isdisjoint(ours):
            raise CodebiasError(
                f"{place}: nothing can vary in this case. Put a slot such as {{name}}, {{they}} or {{place}} "
                "in it or in the prompt."
            )
        cases.append(case)
    return cases


def _read_cases(described: Described) -> tuple[str, dict[str, Mapping[str, str]], list[float | None]]:
    """Where they are, each one's cells by its place there, and their strengths."""
    import pandas as pd

    given = described.content.cases
    if isinstance(given, str):
        table = read_table(described.path.parent / Path(given).expanduser())
    else:
        table = pd.DataFrame(given, index=pd.RangeIndex(1, len(given) + 1, name="case")).fillna("")
        table.attrs["path"] = str(described.path)
    source = table.attrs["path"]
    column = next((name for name in table.columns if slot_key(name) == _STRENGTH), None)
    strengths = to_numbers(table[column]).tolist() if column else [math.nan] * len(table)
    rows = {f"{source}, {table.index.name} {line}": row for line, row in table.to_dict("index").items()}
    return source, rows, [None if math.isnan(strength) else strength for strength in strengths]


def _column_keys(source: str, columns: Sequence[str]) -> dict[str, str]:
    """As a slot's key, or `slot:dialect`."""
    keys: dict[str, str] = {}
    for column in columns:
        slot, _, dialect = column.partition(":")
        dialect = " ".join(dialect.replace(SEPARATOR, " ").lower().split())
        key = f"{slot_key(slot)}:{dialect}" if dialect else slot_key(slot)
        if key in keys.values():
            raise CodebiasError(f"{source}: two columns would fill {{{key}}}. Rename {column!r}.")
        keys[column] = key
    return keys


def _deal(cases: Sequence[Case], blocks: int) -> list[list[Case]]:
    """Every case is used, and used again with other names until the blocks are full."""
    size = max(min(len(cases), CASES_PER_BLOCK), math.ceil(len(cases) / blocks))
    # A table sorted by merit would otherwise give blocks with no approvals.
    deck = cycle(shuffled(cases, "cases", lambda case: case.texts[STANDARD]))
    return [list(islice(deck, size)) for _ in range(blocks)]
