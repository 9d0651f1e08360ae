# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_mitigation_specific_cot_conditional
class: !function codebias_tasks.group.CodeBiasGroup
dataset_kwargs: {"config": "mitigation", "task": "codebias_mitigation_specific_cot_conditional"}
