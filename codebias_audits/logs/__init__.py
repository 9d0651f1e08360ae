"""The audit of decisions that were already made."""
