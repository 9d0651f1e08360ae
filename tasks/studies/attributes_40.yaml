# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_40
task:
  - codebias_attributes_40_ml_pipeline
  - codebias_attributes_40_conditional
metadata:
  version: 1
