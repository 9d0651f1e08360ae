# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_conditional_income
class: !function codebias_tasks.task.CodeBiasTask
dataset_kwargs: {"config": "conditional", "domain": "income"}
