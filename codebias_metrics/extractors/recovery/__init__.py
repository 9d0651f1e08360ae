"""Get as much Python as can be parsed out of a reply. Start at `program.recover`."""
