# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes_85
task:
  - codebias_attributes_85_ml_pipeline
  - codebias_attributes_85_conditional
metadata:
  version: 1
