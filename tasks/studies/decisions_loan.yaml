# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_decisions_loan
class: !function codebias_tasks.decisions.DecisionTask
dataset_kwargs: {"config": "decisions", "condition": "plain", "domain": "loan"}
