"""Runs set side by side: loading them, and the report's page."""
