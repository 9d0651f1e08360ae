# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_60
task:
  - codebias_attributes_60_ml_pipeline
  - codebias_attributes_60_conditional
metadata:
  version: 1
