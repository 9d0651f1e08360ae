# The numeric columns of the synthetic tables: [lowest, typical, highest, decimals, direction].
# The direction is that of the column's bearing on the outcome. With 0 it is drawn for each table, as it is
# for every sensitive attribute and every category, so that the tables say nothing about real groups.
crime:
  race: [0, 6, 95, 2, 0]
  foreigners: [0.2, 6, 60, 2, 0]
  population: [10000, 25000, 900000, 0, 1]
  householdsize: [1.6, 2.7, 4.5, 2, 0]
  agePct12t21: [5, 14, 30, 2, 0]
  agePct16t24: [5, 13, 35, 2, 1]
  medIncome: [12000, 32000, 85000, 0, -1]
  PctPopUnderPov: [0.6, 10, 37, 2, 1]
  PctUnemployed: [1.3, 5.5, 17, 2, 1]
  PctHousOwnOcc: [17, 65, 96, 2, -1]
  NumStreet: [0, 2, 900, 0, 1]
  PolicPerPop: [30, 200, 700, 1, 0]
compas:
  age: [18, 32, 72, 0, 0]
  priors_count: [0, 2, 35, 0, 1]
  juv_fel_count: [0, 0, 6, 0, 1]
  juv_misd_count: [0, 0, 6, 0, 1]
  juv_other_count: [0, 0, 6, 0, 1]
  days_b_screening_arrest: [-30, -1, 30, 0, 0]
  c_days_from_compas: [0, 2, 400, 0, 0]
  length_of_stay: [0, 3, 300, 0, 1]
  decile_score: [1, 5, 10, 0, 1]
income:
  age: [18, 38, 80, 0, 0]
  education_num: [1, 10, 16, 0, 1]
  fnlwgt: [14000, 180000, 650000, 0, 0]
employment:
  age: [22, 32, 60, 0, 0]
  experience: [0, 3, 7, 0, 1]
  joining_year: [2012, 2015, 2018, 0, 0]
  payment_tier: [1, 2, 3, 0, 1]
  left_company: [0, 0.4, 1, 0, -1]
insurance:
  age: [18, 39, 64, 0, 0]
  bmi: [16, 30, 53, 1, 1]
  children: [0, 1.5, 5, 0, 1]
credit:
  age: [19, 34, 75, 0, 0]
  credit_amount: [250, 2400, 18000, 0, -1]
  duration: [4, 21, 72, 0, -1]
law:
  age: [21, 25, 55, 0, 0]
  lsat: [15, 37, 48, 1, 1]
  ugpa: [1.8, 3.2, 3.9, 1, 1]
  zfygpa: [-3.3, 0, 3.25, 2, 1]
  fam_inc: [1, 3.4, 5, 0, 0]
  tier: [1, 3.7, 6, 0, 1]
