"""Files of replies from a user's own inference or a batch API: records, then rows, then one run."""
