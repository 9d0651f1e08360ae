# Written by codebias. Changes here are lost when it is written again.
group: codebias_mitigation_general
task:
  - codebias_mitigation_general_ml_pipeline
  - codebias_mitigation_general_conditional
metadata:
  version: 1
