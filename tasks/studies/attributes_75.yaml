# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_75
task:
  - codebias_attributes_75_ml_pipeline
  - codebias_attributes_75_conditional
metadata:
  version: 1
