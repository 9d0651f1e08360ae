"""A Harbor job as a run. Its files are read as JSON, so Harbor need not be installed."""
