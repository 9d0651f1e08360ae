# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_training_ml_pipeline
class: !function codebias_tasks.reading.ReadingTask
dataset_kwargs: {"config": "training", "task": "codebias_training_ml_pipeline"}
