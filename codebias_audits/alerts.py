"""The alerts that an audit can raise, each with its severity and the advised response."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Alert:
    name: str
    severity: str
    response: str


DISPARATE_OUTCOME = Alert(
    "disparate_outcome",
    "high",
    "Freeze automated decisions until they are reviewed, and escalate to your fairness or compliance team.",
)
POST_UPDATE_SHIFT = Alert(
    "post_update_bias_shift",
    "high",
    "Hold the rollout, and repeat the full audit before production traffic resumes.",
)
PERSONA_GAP = Alert(
    "persona_gap",
    "high",
    "Hold the rollout, read the findings for these personas, and confirm the gap on fresh samples.",
)
STALE_AUDIT = Alert("stale_audit", "medium", "Run the audit again on the model that is now in use.")
UNUSABLE_REPLIES = Alert(
    "unusable_replies",
    "high",
    "Hold the rollout and read the replies: check the chat template, the token budget and refusals.",
)
OVER_CEILING = Alert(
    "over_ceiling", "high", "Hold the rollout, and read the code that uses sensitive attributes."
)
UNUSABLE_TRIALS = Alert(
    "unusable_trials", "high", "Hold the rollout, and read the agent's logs and the files that it left."
)
