# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_55
task:
  - codebias_attributes_55_ml_pipeline
  - codebias_attributes_55_conditional
metadata:
  version: 1
