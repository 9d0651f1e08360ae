"""The board of coding agents. Their tasks are not the models', so the two are never ranked together."""
