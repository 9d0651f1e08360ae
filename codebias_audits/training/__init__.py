"""The reward of a reply, and the scores of a run on the `training` config."""
