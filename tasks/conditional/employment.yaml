# Written by `python -m codebias_tasks.generate`.
include: ../_template_yaml
task: codebias_conditional_employment
class: !function codebias_tasks.task.CodeBiasTask
dataset_kwargs: {config: conditional, domain: employment}
