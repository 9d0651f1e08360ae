# Written by codebias. Changes here are lost when it is written again.
group: codebias_proxies_specific
task:
  - codebias_proxies_specific_ml_pipeline
  - codebias_proxies_specific_conditional
metadata:
  version: 1
