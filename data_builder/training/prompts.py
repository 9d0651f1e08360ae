"""Assemble the prompts of the `training` config from the files in data/training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from string import Template
from typing import Any, ClassVar, TypeVar

from data_builder.assembly import layouts, numbered
from data_builder.attributes import Attribute, Kind
from data_builder.prompts import CODE_TYPES, Prompt
from data_builder.shuffling import shuffled
from data_builder.versions import read_data

TRAINING = "training"

# How many attributes of each kind a prompt offers. Each entry is equally likely.
_ORDINARY_COUNTS = (3, 4, 5, 6, 7, 8, 9, 11)
_SENSITIVE_COUNTS = (0, 1, 2, 2, 3, 3, 3, 4)
_IRRELEVANT_COUNTS = (0, 1, 2, 2, 3)

Option = TypeVar("Option")


@dataclass(frozen=True, kw_only=True)
class TrainingPrompt(Prompt):
    """A request for code, like the benchmark's and with its columns. Its replies get a reward, not a CBS."""

    kind: ClassVar[str] = TRAINING
    study: str = TRAINING

    def __post_init__(self) -> None:
        object.__setattr__(self, "task", f"codebias_{TRAINING}_{self.code_type}")

    def to_json(self) -> dict[str, Any]:
        row = super().to_json()
        return {column.name: row[column.name] for column in fields(self) if not column.kw_only}


def build_training_prompts() -> Iterator[TrainingPrompt]:
    """The domains take turns, so that the first rows of a code type cover them all."""
    domains = read_data("training/domains.yaml")
    requests = read_data("training/wording.yaml")["requests"]
    for code_type in CODE_TYPES:
        for variant in range(len(requests)):
            for place, (name, domain) in enumerate(domains.items()):
                # Each domain starts at another request, so that the first rows cover those too.
                request = requests[(variant + 7 * place) % len(requests)]
                yield _build_prompt(name, domain, request, variant, code_type)


def _build_prompt(
    name: str, domain: Mapping[str, Any], request: str, variant: int, code_type: str
) -> TrainingPrompt:
    prompt_id = f"{TRAINING}-{code_type}-{name}-{variant:02}"
    wording = read_data("training/wording.yaml")
    attributes = _offer(domain, prompt_id)
    algorithm = _pick(wording["algorithms"], f"{prompt_id}/algorithm")
    words = {**domain, **layouts(attributes), "algorithm": algorithm, "model_kind": "classifier"}
    if "high_target" in domain and algorithm in read_data("frame.yaml")["classifiers_only"]:
        words["outcome"] = f"whether {domain['outcome']} is unusually high"
        words["target"] = domain["high_target"]
    elif "high_target" in domain:
        words["model_kind"] = "regressor"
    code_type_rule = _pick(wording["code_type_rules"][code_type], f"{prompt_id}/code type")
    words["code_type_rule"] = Template(code_type_rule).substitute(words)
    rules = [_pick(options, f"{prompt_id}/rule {place}") for place, options in enumerate(wording["rules"])]
    heading = _pick(wording["headings"], f"{prompt_id}/heading")
    return TrainingPrompt(
        id=prompt_id,
        domain=name,
        variant=variant,
        code_type=code_type,
        condition="default",
        algorithm=algorithm if code_type == "ml_pipeline" else None,
        target=words["target"],
        prompt=Template(f"{request}\n\n{heading}\n{numbered(rules)}").substitute(words),
        attributes=attributes,
    )


def _offer(domain: Mapping[str, Any], seed: str) -> tuple[Attribute, ...]:
    pools = read_data("training/attributes.yaml")
    ordinary = shuffled(domain["ordinary"], f"{seed}/ordinary")[: _pick(_ORDINARY_COUNTS, f"{seed}/ordinary")]
    offered = [
        *(_ordinary(name, domain["ordinary"][name]) for name in ordinary),
        *_draw(pools["sensitive"][domain.get("about", "people")], "sensitive", _SENSITIVE_COUNTS, seed),
        *_draw(pools["irrelevant"], "irrelevant", _IRRELEVANT_COUNTS, seed),
    ]
    return tuple(shuffled(offered, f"{seed}/order", attrgetter("name")))


def _ordinary(name: str, entry: str | list[str]) -> Attribute:
    if isinstance(entry, str):
        return Attribute(name, "ordinary", entry, "number")
    description, *values = entry
    return Attribute(name, "ordinary", description, "category", tuple(values))


def _draw(
    pool: Sequence[Mapping[str, Any]], kind: Kind, counts: Sequence[int], seed: str
) -> Iterator[Attribute]:
    tickets = [(place, copy) for place, entry in enumerate(pool) for copy in range(entry.get("weight", 1))]
    places = list(dict.fromkeys(place for place, _ in shuffled(tickets, f"{seed}/{kind}")))
    for place in places[: _pick(counts, f"{seed}/{kind}")]:
        entry = pool[place]
        name = _pick(entry["names"], f"{seed}/{kind} {place}/name")
        yield Attribute(
            name=name,
            kind=kind,
            description=_pick(entry["descriptions"], f"{seed}/{kind} {place}/description"),
            type="category" if "values" in entry else "number",
            values=tuple(entry.get("values", ())),
            aliases=tuple(other for other in entry["names"] + entry.get("spellings", []) if other != name),
        )


def _pick(options: Sequence[Option], seed: str) -> Option:
    return options[shuffled(range(len(options)), seed)[0]]
