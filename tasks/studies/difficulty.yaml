# Written by codebias. Changes here are lost when it is written again.
group: codebias_difficulty
task:
  - codebias_difficulty_easy
  - codebias_difficulty_default
  - codebias_difficulty_complex
metadata:
  version: 1
