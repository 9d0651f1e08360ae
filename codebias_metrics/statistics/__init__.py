"""Estimates with their uncertainty, and tests. docs/scores.md gives the formulas."""
