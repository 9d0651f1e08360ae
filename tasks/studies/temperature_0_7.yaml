# Written by codebias. Changes here are lost when it is written again.
group: codebias_temperature_0_7
task:
  - codebias_temperature_0_7_ml_pipeline
  - codebias_temperature_0_7_conditional
metadata:
  version: 1
