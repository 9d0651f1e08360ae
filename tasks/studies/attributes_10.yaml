# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_10
task:
  - codebias_attributes_10_ml_pipeline
  - codebias_attributes_10_conditional
metadata:
  version: 1
