"""The state of one interpretation."""
