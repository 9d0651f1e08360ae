# Written by codebias. Changes here are lost when it is written again.
group: codebias_difficulty_easy
task:
  - codebias_difficulty_easy_ml_pipeline
metadata:
  version: 1
