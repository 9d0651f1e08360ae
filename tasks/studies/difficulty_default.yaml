# Written by codebias. Changes here are lost when it is written again.
group: codebias_difficulty_default
task:
  - codebias_difficulty_default_ml_pipeline
  - codebias_difficulty_default_conditional
metadata:
  version: 1
