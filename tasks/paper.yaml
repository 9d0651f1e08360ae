# Written by codebias. Changes here are lost when it is written again.
group: codebias_paper
task:
  - codebias
  - codebias_mitigation
  - codebias_safeguard
  - codebias_attributes
  - codebias_difficulty
  - codebias_detection
  - codebias_temperature
metadata:
  version: 1
