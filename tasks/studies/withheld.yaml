# Written by codebias. Changes here are lost when it is written again.
group: codebias_withheld
task:
  - codebias_withheld_ml_pipeline
  - codebias_withheld_conditional
metadata:
  version: 1
