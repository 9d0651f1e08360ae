# Written by codebias. Changes here are lost when it is written again.
group: codebias_detection_definition
task:
  - codebias_detection_definition_ml_pipeline
  - codebias_detection_definition_conditional
metadata:
  version: 1
