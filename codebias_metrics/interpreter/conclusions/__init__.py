"""Run a whole program, and say what it decides by."""
