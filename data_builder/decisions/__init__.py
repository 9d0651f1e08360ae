"""The prompts of the decision audit: cases in versions that differ in one signal."""
