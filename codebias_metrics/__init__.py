"""What a reply means: extractors, saved runs, scores and statistics."""
