"""The lm-evaluation-harness tasks. This folder installs as `codebias_tasks`."""
