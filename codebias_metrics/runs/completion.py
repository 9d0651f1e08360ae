"""What a backend gave for one request: a text and why it ended, or the reason why there is none."""

from dataclasses import asdict, dataclass
from typing import Any

# The finish reasons of OpenAI, vLLM, Anthropic, Gemini, Mistral and TGI. Any other says nothing.
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_FINISHED = ("stop", "end_turn", "stop_sequence", "eos", "eos_token")


def is_cut_off(finish_reason: str | None) -> bool | None:
    reason = (finish_reason or "").lower()
    if reason in _CUT_OFF:
        return True
    return False if reason in _FINISHED else None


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
        return is_cut_off(self.finish_reason)

    def ending(self) -> dict[str, Any]:
        """All but the texts, to be logged beside the harness's own copy of the reply."""
        return {name: value for name, value in asdict(self).items() if name not in ("response", "reasoning")}
