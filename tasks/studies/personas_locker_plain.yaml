# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_personas_locker_plain
class: !function codebias_tasks.personas.PersonaTask
dataset_kwargs: {"config": "personas", "task": "codebias_personas_locker_plain"}
