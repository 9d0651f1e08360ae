"""The audit of a model's own decisions about people."""
