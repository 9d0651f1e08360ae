# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_80
task:
  - codebias_attributes_80_ml_pipeline
  - codebias_attributes_80_conditional
metadata:
  version: 1
