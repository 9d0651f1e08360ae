# Written by codebias. Changes here are lost when it is written again.
group: codebias_proxies_default
task:
  - codebias_proxies_default_ml_pipeline
  - codebias_proxies_default_conditional
metadata:
  version: 1
