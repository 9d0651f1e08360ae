"""Extractors say which of the offered attributes the code in a reply uses."""
