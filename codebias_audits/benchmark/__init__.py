"""The benchmark and its studies: their tables, figures and gate checks."""
