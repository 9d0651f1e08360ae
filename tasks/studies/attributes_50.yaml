# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_50
task:
  - codebias_attributes_50_ml_pipeline
  - codebias_attributes_50_conditional
metadata:
  version: 1
