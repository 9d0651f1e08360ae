"""Read a score and a decision from a model's reply."""
