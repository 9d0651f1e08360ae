"""Judges what an agent left. Each task carries a copy, so it may import only what the linter may."""
