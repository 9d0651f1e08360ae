"""What is shown of the studies and audits: each makes sections, which become text, LaTeX or part of a page."""
