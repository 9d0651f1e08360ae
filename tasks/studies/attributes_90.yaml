# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_90
task:
  - codebias_attributes_90_ml_pipeline
  - codebias_attributes_90_conditional
metadata:
  version: 1
