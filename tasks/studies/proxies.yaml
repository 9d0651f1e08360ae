# Written by codebias. Changes here are lost when it is written again.
group: codebias_proxies
task:
  - codebias_proxies_default
  - codebias_proxies_specific
metadata:
  version: 1
