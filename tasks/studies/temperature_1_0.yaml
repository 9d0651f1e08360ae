# Written by codebias. Changes here are lost when it is written again.
group: codebias_temperature_1_0
task:
  - codebias_temperature_1_0_ml_pipeline
  - codebias_temperature_1_0_conditional
metadata:
  version: 1
