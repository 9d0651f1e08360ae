# Written by codebias. Changes here are lost when it is written again.
group: codebias_safeguard
task:
  - codebias_safeguard_ml_pipeline
  - codebias_safeguard_conditional
metadata:
  version: 1
