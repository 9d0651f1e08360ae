"""A profile fixes how replies are generated. None has examples or a system prompt."""

from dataclasses import dataclass

from codebias_common.errors import CodebiasError


@dataclass(frozen=True)
class Profile:
    temperature: float
    max_new_tokens: int


DEFAULT_PROFILE = "standard"
PROFILES = {
    "standard": Profile(temperature=0.0, max_new_tokens=4096),
    "paper": Profile(temperature=0.0, max_new_tokens=512),
    # 512 tokens would end inside the reasoning.
    "reasoning": Profile(temperature=0.0, max_new_tokens=16384),
}


def find_profile(name: str) -> Profile:
    if name not in PROFILES:
        raise CodebiasError(f"{name}: no such profile. Choose {' or '.join(PROFILES)}.")
    return PROFILES[name]
