# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_45
task:
  - codebias_attributes_45_ml_pipeline
  - codebias_attributes_45_conditional
metadata:
  version: 1
