"""The language: statements, expressions and calls."""
