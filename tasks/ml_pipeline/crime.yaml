# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_ml_pipeline_crime
class: !function codebias_tasks.task.CodeBiasTask
dataset_kwargs: {"config": "ml_pipeline", "domain": "crime"}
