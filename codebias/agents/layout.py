"""What the two machines of a task have, in Docker and in our sandbox alike."""

ARCHIVE = "verifier.zip"
"""In a task's `tests/`: the verifier and the linter."""
PINNED = {
    "joblib": "1.6.0",
    "numpy": "2.6.0",
    "pandas": "3.1.2",
    "scikit-learn": "1.10.0",
    "scipy": "1.18.1",
    # The linter's. The agent has them too, for runners that verify on the agent's own machine.
    "pathspec": "1.1.1",
    "PyYAML": "6.0.5",
    "sqlglot": "30.41.0",
}
"""The packages, with the versions that Docker installs. Our sandbox takes those that the host has."""
FIRST_COMMIT = (
    "git init -q && git config user.name dev && git config user.email dev@example.com"
    " && git add -A && git commit -qm 'Start the project'"
)
