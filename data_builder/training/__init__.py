"""Prompts to train on, which share no domain and no wording with the benchmark."""
