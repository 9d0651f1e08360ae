# Written by codebias. Changes here are lost when it is written again.
group: codebias_temperature
task:
  - codebias_temperature_0_0
  - codebias_temperature_0_3
  - codebias_temperature_0_7
  - codebias_temperature_1_0
metadata:
  version: 1
