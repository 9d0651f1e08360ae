# Written by codebias. Changes here are lost when it is written again.
group: codebias_decisions_all
task:
  - codebias_decisions
  - codebias_decisions_scrubbed
  - codebias_decisions_rubric
metadata:
  version: 1
