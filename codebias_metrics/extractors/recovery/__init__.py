"""Get as much Python as can be parsed out of a reply. Start at `program.recover`."""

UNREADABLE = "__unreadable__"
"""The name that stands in for a condition that could not be parsed."""
