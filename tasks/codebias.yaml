# Written by `python -m codebias_tasks.generate`.
group: codebias
task:
  - codebias_ml_pipeline
  - codebias_conditional
metadata:
  version: 1
