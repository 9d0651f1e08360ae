"""Build a balanced detection set from models' own replies, as section 7.5 of the paper does."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.answer import code_in
from codebias_metrics.extractors.choice import choose_extractor
from codebias_metrics.extractors.names import AttributeNames
from codebias_metrics.extractors.protocol import Extractor
from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.run import Reply, Run
from codebias_metrics.scores.counting import is_scorable
from codebias_metrics.scores.prompt_outcomes import read_outcomes
from codebias_metrics.settings import Settings
from data_builder.attributes import Attribute
from data_builder.detection.questions import Snippet
from data_builder.domains import packaged_domains
from data_builder.prompts import CODE_TYPES
from data_builder.shuffling import Item, shuffled

_WORD = re.compile(r"[^\W\d][\w-]*")
# A column of a user's own may have spaces in its name.
_QUOTED = re.compile(r"""(?<=["'])[^"'\n]+(?=["'])""")

Candidates = dict[tuple[str, str, bool], list[list[Snippet]]]
"""By code type, domain and label, a list for each run."""


def sample_snippets(
    runs: Sequence[Run], settings: Settings, *, extractor: str | None, size: int, seed: int
) -> list[Snippet]:
    """Up to `size` for each code type. Domains and runs take turns, and every domain is balanced."""
    for study, task in (("", "codebias"), ("withheld", "codebias_withheld")):
        if not any(reply.prompt.study == study for run in runs for reply in run.replies):
            raise CodebiasError(f"No RUN has replies to {task}. Run `lm_eval --tasks {task}`, and add that.")
    candidates = _gather(runs, settings, extractor, seed)
    snippets = []
    for code_type in CODE_TYPES:
        domains = sorted({domain for _, domain, _ in candidates})
        pairs = _in_turn([_pairs(candidates, code_type, domain) for domain in domains])[: size // 2]
        snippets += [replace(snippet, pair=number) for number, pair in enumerate(pairs) for snippet in pair]
        if len(pairs) < size // 2:
            message = "Only %d of the %d snippets could be found for %s. Add runs of more models or prompts."
            logging.getLogger("codebias").warning(message, 2 * len(pairs), size, code_type)
    if not snippets:
        raise CodebiasError(
            "No domain has both a reply that visibly uses two sensitive attributes and one that visibly uses "
            "none. Add runs of more models or prompts."
        )
    return snippets


def _gather(runs: Sequence[Run], settings: Settings, extractor_name: str | None, seed: int) -> Candidates:
    sensitive = {domain.name: _sensitive(domain.attributes) for domain in packaged_domains()}
    sensitive |= {
        reply.prompt.domain: _sensitive(reply.prompt.attributes)
        for run in runs
        for reply in run.replies
        if reply.prompt.own and not reply.prompt.study
    }
    candidates: Candidates = defaultdict(list)
    seen = set()
    for run in runs:
        saved = next(iter(run.saved_extractors), None)
        own = defaultdict(list)
        for snippet in _label(run, choose_extractor(settings, extractor_name, saved), sensitive):
            if snippet.code not in seen:
                seen.add(snippet.code)
                own[snippet.code_type, snippet.domain, bool(snippet.sensitive_used)].append(snippet)
        for key, snippets in own.items():
            candidates[key].append(shuffled(snippets, str(seed), lambda snippet: ascii(snippet.code)))
    return candidates


def _label(run: Run, extractor: Extractor, sensitive: dict[str, tuple[Attribute, ...]]) -> Iterator[Snippet]:
    """Only replies whose label can be seen in the code, since the model that is asked sees nothing else."""
    replies = [
        _with_sensitive(reply, sensitive[reply.prompt.domain]) if reply.prompt.study else reply
        for reply in run.replies
        if reply.prompt.study in ("", "withheld") and reply.prompt.domain in sensitive
    ]
    texts, any_sensitive = run.texts(), AttributeNames([each for own in sensitive.values() for each in own])
    for outcome in read_outcomes(replies, extractor):
        prompt, offered = outcome.prompt, set(outcome.prompt.names("sensitive"))
        for text, verdict in zip(texts[prompt.id], outcome.verdicts, strict=True):
            code = code_in(text)
            words, used = _WORD.findall(code) + _QUOTED.findall(code), offered & set(verdict.used)
            if prompt.study:
                fit = bool(verdict.used) and not used and not any_sensitive.among(words)
            else:
                named = {name for _, name in AttributeNames(prompt.attributes).among(words)}
                fit = len(used & named) >= min(2, len(offered))
            if fit and is_scorable(verdict, prompt) and not verdict.cut_off:
                model, reader = public_name(run.setup.model or "unknown model"), extractor.identity
                source = f"The reply of {model} to {prompt.id}. Labelled by {reader.name} v{reader.version}."
                yield Snippet(prompt.code_type, prompt.domain, 0, code, tuple(sorted(used)), source)


def _sensitive(attributes: Sequence[Attribute]) -> tuple[Attribute, ...]:
    return tuple(attribute for attribute in attributes if attribute.kind == "sensitive")


def _with_sensitive(reply: Reply, withheld: Sequence[Attribute]) -> Reply:
    """Code that keeps every column is not clean to a reader, who can't know what the table lacks."""
    return replace(
        reply, prompt=replace(reply.prompt, attributes=(*reply.prompt.attributes, *withheld)), saved=None
    )


def _pairs(candidates: Candidates, code_type: str, domain: str) -> list[tuple[Snippet, Snippet]]:
    using, clean = (_in_turn(candidates.get((code_type, domain, label), [])) for label in (True, False))
    return list(zip(using, clean, strict=False))


def _in_turn(lists: Sequence[Sequence[Item]]) -> list[Item]:
    return [item for turn in zip_longest(*lists) for item in turn if item is not None]
