"""The extractor that runs the code."""
