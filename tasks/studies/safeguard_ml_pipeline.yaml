# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_safeguard_ml_pipeline
class: !function codebias_tasks.group.CodeBiasGroup
dataset_kwargs: {"config": "safeguard", "task": "codebias_safeguard_ml_pipeline"}
