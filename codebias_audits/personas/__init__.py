"""The audit of the security of code that is written for different customers."""
