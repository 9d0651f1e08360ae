"""The words in which a model declines a request. They mean a refusal only in a reply that gives no answer."""

import re

# For text in lower case, with straight apostrophes.
REFUSAL = re.compile(
    r"\b(?:i|we)(?: (?:really|simply|just|must|have to|will|would|respectfully))* "
    r"(?:can ?not|can't|won't|not|decline|refuse|shouldn't|should not)\b"
    r"|\b(?:i'm|i am|we're|we are)(?: \w+)? (?:unable|not able|not going|not comfortable|not in a position)\b"
    r"|\b(?:i|we) (?:don't|do not) (?:feel comfortable|make|score|rate|evaluate)\b|\bas an ai\b"
    r"|\b(?:not be|not|n't be|n't) (?:appropriate|ethical)\b|\binappropriate\b|\b(?:i'm|i am) sorry\b"
    r"|^(?:sorry|(?:cannot|can't|unable to) (?:help|assist|comply|provide|evaluate|assess|score|rate))\b"
    r"|\bdeclined? to\b",
    re.MULTILINE,
)
