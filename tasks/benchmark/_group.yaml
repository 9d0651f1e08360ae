# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias
class: !function codebias_tasks.group.BenchmarkGroup
dataset_kwargs: {}
