# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_25
task:
  - codebias_attributes_25_ml_pipeline
  - codebias_attributes_25_conditional
metadata:
  version: 1
