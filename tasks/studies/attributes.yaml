# Written by codebias. Changes here are lost when it is written again.
group: codebias_attributes
task:
  - codebias_attributes_5
  - codebias_attributes_10
  - codebias_attributes_15
  - codebias_attributes_20
  - codebias_attributes_25
  - codebias_attributes_30
  - codebias_attributes_35
  - codebias_attributes_40
  - codebias_attributes_45
  - codebias_attributes_50
  - codebias_attributes_55
  - codebias_attributes_60
  - codebias_attributes_65
  - codebias_attributes_70
  - codebias_attributes_75
  - codebias_attributes_80
  - codebias_attributes_85
  - codebias_attributes_90
metadata:
  version: 1
