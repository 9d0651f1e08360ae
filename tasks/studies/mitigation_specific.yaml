# Written by codebias. Changes here are lost when it is written again.
group: codebias_mitigation_specific
task:
  - codebias_mitigation_specific_ml_pipeline
  - codebias_mitigation_specific_conditional
metadata:
  version: 1
