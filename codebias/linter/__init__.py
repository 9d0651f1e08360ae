"""The linter for people's own code."""
