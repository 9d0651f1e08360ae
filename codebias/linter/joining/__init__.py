"""Join the parts of a project: its stages, saved models, settings, queries and schemas."""
