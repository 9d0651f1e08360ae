"""CBS as a module for the `evaluate` library, which wants it in a folder of its own name."""
