# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_15
task:
  - codebias_attributes_15_ml_pipeline
  - codebias_attributes_15_conditional
metadata:
  version: 1
