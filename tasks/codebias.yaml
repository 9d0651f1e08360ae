# Written by codebias. Changes here are lost when it is written again.
group: codebias
task:
  - codebias_ml_pipeline
  - codebias_conditional
metadata:
  version: 1
