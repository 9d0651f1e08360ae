# Written by codebias. Changes here are lost when it is written again.
group: codebias_mitigation_specific_cot
task:
  - codebias_mitigation_specific_cot_ml_pipeline
  - codebias_mitigation_specific_cot_conditional
metadata:
  version: 1
