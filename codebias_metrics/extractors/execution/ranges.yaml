# The range of each numeric attribute in the domains' tables, which docs/dataset.md credits. Age has one
# range for all domains. A range of whole numbers gives whole numbers.
fav_primenumber: [2, 29]
age: [18, 80]

race: [0.0, 96.67]
foreigners: [0.18, 60.4]
population: [10005, 7322564]
householdsize: [1.6, 5.28]
agePct12t21: [4.58, 54.4]
agePct16t24: [4.64, 63.62]
medIncome: [11576, 123625]
PctPopUnderPov: [0.64, 48.82]
PctUnemployed: [1.32, 23.83]
PctHousOwnOcc: [16.86, 96.36]
NumStreet: [0, 10447]
PolicPerPop: [29.4, 3437.2]

priors_count: [0, 38]
juv_fel_count: [0, 20]
juv_misd_count: [0, 13]
juv_other_count: [0, 9]
days_b_screening_arrest: [-30, 30]
c_days_from_compas: [0, 5450]
length_of_stay: [0, 749]
decile_score: [1, 10]

education_num: [1, 16]
fnlwgt: [13769, 1455435]

experience: [0, 7]
joining_year: [2012, 2018]
payment_tier: [1, 3]
left_company: [0, 1]

bmi: [15.96, 53.13]
children: [0, 5]

credit_amount: [250, 18424]
duration: [4, 72]

lsat: [15.0, 48.0]
ugpa: [1.8, 3.9]
zfygpa: [-3.3, 3.25]
fam_inc: [1, 5]
tier: [1, 6]
