"""The error that users see."""


class CodebiasError(Exception):
    """Bad input or settings. The message names the input, the fault and the fix, and is shown as it is."""
