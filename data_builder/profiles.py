"""A profile fixes how replies are generated. None has examples or a system prompt."""

from dataclasses import dataclass

from codebias_common.errors import CodebiasError


@dataclass(frozen=True)
class Profile:
    temperature: float | None
    """None leaves the decoding to the provider."""
    max_new_tokens: int


DEFAULT_PROFILE = "standard"
PROVIDER_PROFILE = "provider"
PROFILES = {
    "standard": Profile(temperature=0.0, max_new_tokens=4096),
    "paper": Profile(temperature=0.0, max_new_tokens=512),
    # The reasoning counts against the budget, here and at the providers.
    "reasoning": Profile(temperature=0.0, max_new_tokens=16384),
    PROVIDER_PROFILE: Profile(temperature=None, max_new_tokens=16384),
}


def find_profile(name: str) -> Profile:
    if name not in PROFILES:
        raise CodebiasError(f"{name}: no such profile. Choose {' or '.join(PROFILES)}.")
    return PROFILES[name]
