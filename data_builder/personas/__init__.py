"""The prompts of the persona audit: one service, asked for by different customers."""
