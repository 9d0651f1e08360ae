"""The studies and audits as sections, which become text, LaTeX or part of a page."""
