# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_temperature_0_3_conditional
class: !function codebias_tasks.group.CodeBiasGroup
dataset_kwargs: {"config": "temperature", "task": "codebias_temperature_0_3_conditional"}
