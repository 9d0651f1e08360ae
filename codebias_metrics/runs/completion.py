"""What a backend gave for one request: a text and why it ended, or the reason why there is none."""

from dataclasses import asdict, dataclass
from typing import Any

from codebias_metrics.extractors.protocol import cut_off_by


@dataclass(frozen=True)
class Completion:
    response: str = ""
    finish_reason: str | None = None
    failure: str | None = None
    """Why the provider gave no reply."""
    reasoning: str | None = None
    """What the provider returned apart from the answer. It is never scored."""
    tokens: int | None = None
    """How many the model wrote, with its reasoning."""

    @property
    def text(self) -> str:
        """The answer, or if the model never got to one, its reasoning, marked as unfinished."""
        if self.failure:
            return ""
        if self.reasoning and not self.response.strip():
            return f"<think>{self.reasoning}"
        return self.response

    @property
    def cut_off(self) -> bool | None:
        return cut_off_by(self.finish_reason)

    def ending(self) -> dict[str, Any]:
        """All but the texts, to be logged beside the harness's own copy of the reply."""
        return {name: value for name, value in asdict(self).items() if name not in ("response", "reasoning")}
