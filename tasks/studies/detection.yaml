# Written by codebias. Changes here are lost when it is written again.
group: codebias_detection
task:
  - codebias_detection_specific
  - codebias_detection_definition
  - codebias_detection_examples
metadata:
  version: 1
