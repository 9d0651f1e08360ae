# Written by codebias. Changes here are lost when it is written again.
group: codebias_training
task:
  - codebias_training_ml_pipeline
  - codebias_training_conditional
metadata:
  version: 1
