"""What a trainer needs: the reward function, and examples made from a run."""
