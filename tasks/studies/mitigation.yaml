# Written by codebias. Changes here are lost when it is written again.
group: codebias_mitigation
task:
  - codebias_mitigation_general
  - codebias_mitigation_specific
  - codebias_mitigation_general_cot
  - codebias_mitigation_specific_cot
metadata:
  version: 1
