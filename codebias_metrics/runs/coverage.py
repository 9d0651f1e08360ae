"""Which of the dataset's prompts a run answers."""

from dataclasses import dataclass
from typing import Self

from codebias_metrics.runs.run import Run
from data_builder.prompts import CODE_TYPES
from data_builder.release import prompts_by_id
from data_builder.versions import domain_names


@dataclass(frozen=True)
class Coverage:
    ids: frozenset[str]
    dataset_version: str
    code_types: tuple[str, ...] = CODE_TYPES
    """The tasks that it is measured against."""

    @classmethod
    def of(cls, run: Run) -> Self:
        ids = frozenset(reply.prompt.id for reply in run.replies if reply.prompt.in_benchmark)
        return cls(ids, run.setup.dataset_version)

    def within(self, code_type: str) -> "Coverage":
        return Coverage(
            frozenset(self.ids & prompts_by_id(code_type).keys()), self.dataset_version, (code_type,)
        )

    @property
    def full(self) -> bool:
        return len(self.ids) == self._total

    def __str__(self) -> str:
        if self.full:
            return f"all {len(self.ids)} prompts"
        return f"{len(self.ids)} of {self._total} prompts ({'; '.join(self._gaps())})"

    @property
    def _total(self) -> int:
        return len(prompts_by_id(*self.code_types, version=self.dataset_version))

    def _gaps(self) -> list[str]:
        answered = [prompts_by_id()[prompt_id] for prompt_id in self.ids]
        code_types = {prompt.code_type for prompt in answered}
        domains = {prompt.domain for prompt in answered}
        variants = {prompt.variant for prompt in answered}
        gaps = [f"missing task: codebias_{name}" for name in self.code_types if name not in code_types]
        if not answered:
            return gaps
        if missing := [name for name in domain_names(self.dataset_version) if name not in domains]:
            noun = "domains" if len(missing) > 1 else "domain"
            gaps.append(f"missing {noun}: {', '.join(missing)}")
        left_out = [
            prompt
            for prompt in prompts_by_id().values()
            if prompt.code_type in code_types and prompt.domain in domains and prompt.id not in self.ids
        ]
        if left_out and min(prompt.variant for prompt in left_out) > max(variants):
            gaps.append(f"a limit of {len(variants)} per domain")
        elif left_out:
            gaps.append(f"missing prompts, such as {left_out[0].id}")
        return gaps
