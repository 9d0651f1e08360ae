- id: codebias
  name: codebias check
  description: Find sensitive attributes that reach a model or a decision
  entry: codebias check --force-exclude
  language: python
  types_or: [python, jupyter, markdown]
  require_serial: true
