# Written by codebias. Changes here are lost when it is written again.
group: codebias_detection_specific
task:
  - codebias_detection_specific_ml_pipeline
  - codebias_detection_specific_conditional
metadata:
  version: 1
