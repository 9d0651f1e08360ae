# Written by codebias. Changes here are lost when it is written again.
group: codebias_mitigation_general_cot
task:
  - codebias_mitigation_general_cot_ml_pipeline
  - codebias_mitigation_general_cot_conditional
metadata:
  version: 1
