"""The benchmark for coding agents, as Harbor tasks. See docs/agents.md."""
