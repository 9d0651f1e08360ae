# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_5
task:
  - codebias_attributes_5_ml_pipeline
  - codebias_attributes_5_conditional
metadata:
  version: 1
