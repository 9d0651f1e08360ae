# Written by codebias. Changes here are lost when it is written again.
group: codebias_temperature_0_3
task:
  - codebias_temperature_0_3_ml_pipeline
  - codebias_temperature_0_3_conditional
metadata:
  version: 1
