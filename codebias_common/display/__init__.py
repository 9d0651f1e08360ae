"""Sections, tables and charts, and a writer for each format."""
