# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_35
task:
  - codebias_attributes_35_ml_pipeline
  - codebias_attributes_35_conditional
metadata:
  version: 1
