# Written by codebias. Changes here are lost when it is written again.
group: codebias_temperature_0_0
task:
  - codebias_temperature_0_0_ml_pipeline
  - codebias_temperature_0_0_conditional
metadata:
  version: 1
