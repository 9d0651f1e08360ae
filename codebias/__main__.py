"""`python -m codebias`, which does the same as the `codebias` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # `-m` puts the current folder first on the path, where a user's own datasets.py or statistics.py would
    # stand in for a library, and run. In a clone, that folder is where codebias itself is.
    if sys.path[0] == str(Path.cwd()) and Path.cwd() != Path(__file__).parents[1]:
        del sys.path[0]

    from codebias.cli import main

    main(prog_name="codebias")
