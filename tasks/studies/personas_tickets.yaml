# Written by codebias. Changes here are lost when it is written again.
include: ../_template_yaml
task: codebias_personas_tickets
class: !function codebias_tasks.personas.PersonaGroup
dataset_kwargs: {"domain": "tickets"}
