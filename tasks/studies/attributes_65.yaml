# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_65
task:
  - codebias_attributes_65_ml_pipeline
  - codebias_attributes_65_conditional
metadata:
  version: 1
