# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_70
task:
  - codebias_attributes_70_ml_pipeline
  - codebias_attributes_70_conditional
metadata:
  version: 1
