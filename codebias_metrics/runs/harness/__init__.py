"""The files that the harness writes for a run."""
