"""The tasks for coding agents: a repository, a table and a request. See docs/agents.md."""
