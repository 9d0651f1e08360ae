"""Set the static extractor against running, on generated programs."""
