"""From verdicts to the Code Bias Score (CBS). docs/scores.md defines each number."""
