"""Pass or fail a release on its runs."""
