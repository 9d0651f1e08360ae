- id: codebias
  name: codebias check
  description: Find sensitive attributes that reach a model or a decision
  entry: codebias check --force-exclude --with-importers
  language: python
  # pip's way to ask setup.py for the small install.
  additional_dependencies: ["--config-settings=--global-option=--linter-only"]
  # Code, and the files that can hold a model's list of features.
  files: '(?i)(\.(py|pyw|ipy|ipynb|qmd|rmd|ya?ml|json|toml|ini|cfg|sql|csv|tsv|parquet)|(^|/)(Makefile|Dockerfile|MLproject))$'
  require_serial: true
