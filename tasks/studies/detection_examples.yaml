# Written by codebias. Changes here are lost when it is written again.
group: codebias_detection_examples
task:
  - codebias_detection_examples_ml_pipeline
  - codebias_detection_examples_conditional
metadata:
  version: 1
