"""The uses beyond the benchmark, a subpackage each."""
