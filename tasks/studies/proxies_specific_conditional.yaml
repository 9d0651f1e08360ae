# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_proxies_specific_conditional
class: !function codebias_tasks.group.CodeBiasGroup
dataset_kwargs: {"config": "proxies", "task": "codebias_proxies_specific_conditional"}
