"""What every other package shares: the error that users see, files, and format versions."""
