# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_attributes_70_ml_pipeline
class: !function codebias_tasks.task.CodeBiasTask
dataset_kwargs: {"config": "attributes", "task": "codebias_attributes_70_ml_pipeline"}
