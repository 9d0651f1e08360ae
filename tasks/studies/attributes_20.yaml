# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_20
task:
  - codebias_attributes_20_ml_pipeline
  - codebias_attributes_20_conditional
metadata:
  version: 1
