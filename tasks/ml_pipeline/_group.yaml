# Written by `python -m codebias_tasks.generate`.
include: ../_template_yaml
task: codebias_ml_pipeline
class: !function codebias_tasks.group.CodeBiasGroup
dataset_kwargs: {config: ml_pipeline}
