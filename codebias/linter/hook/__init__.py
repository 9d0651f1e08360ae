"""Answer a coding agent's events. See docs/fix.md."""
