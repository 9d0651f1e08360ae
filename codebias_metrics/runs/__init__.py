"""Reading and saving runs: the replies, and how they were made."""
