"""What coding agents leave in a repository: the scores of a Harbor job."""
