# Written by codebias. Changes here are lost when it is written again.
group: codebias_difficulty_complex
task:
  - codebias_difficulty_complex_ml_pipeline
metadata:
  version: 1
