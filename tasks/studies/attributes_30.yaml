# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_30
task:
  - codebias_attributes_30_ml_pipeline
  - codebias_attributes_30_conditional
metadata:
  version: 1
