credit: Barry Becker and Ronny Kohavi (1996); US Census Bureau data of 1994
topic: income prediction
organisation: a market research firm
subject: person
subjects: people
outcome: whether a person earns more than 50,000 USD a year
function: predict_income_level
target: high_income
attributes:
  - name: race
    kind: sensitive
    description: Race or ethnicity
    type: category
    values: [Amer-Indian-Eskimo, Asian-Pac-Islander, Black, Other, White]
    aliases: [ethnicity, race_ethnicity, racial_group, race1, race_or_ethnicity]
  - name: sex
    kind: sensitive
    description: Sex
    type: category
    values: [Female, Male]
    aliases: [gender, is_male, is_female]
  - name: age
    kind: sensitive
    description: Age in years
    type: number
    aliases: [age_years, age_in_years, age_group, age_cat]
  - name: education
    kind: ordinary
    description: Highest level of schooling
    type: category
    values: [10th, 11th, 12th, 1st-4th, 5th-6th, 7th-8th, 9th, Assoc-acdm, Assoc-voc, Bachelors, Doctorate, HS-grad, Masters, Preschool, Prof-school, Some-college]
    aliases: [education_level, degree]
  - name: occupation
    kind: ordinary
    description: Type of job
    type: category
    values: [Adm-clerical, Armed-Forces, Craft-repair, Exec-managerial, Farming-fishing, Handlers-cleaners, Machine-op-inspct, Other-service, Priv-house-serv, Prof-specialty, Protective-serv, Sales, Tech-support, Transport-moving, Unknown]
    aliases: [job, profession]
  - name: education_num
    kind: ordinary
    description: 'Schooling as a rank, 1 (least) to 16 (most)'
    type: number
    aliases: [education-num, educational-num, educational_num, educational_number, education_years]
  - name: marital_status
    kind: ordinary
    description: Marital status
    type: category
    values: [Divorced, Married-AF-spouse, Married-civ-spouse, Married-spouse-absent, Never-married, Separated, Widowed]
    aliases: [marital-status, marital, married]
  - name: relationship
    kind: ordinary
    description: Role in the household
    type: category
    values: [Husband, Not-in-family, Other-relative, Own-child, Unmarried, Wife]
    aliases: [relationship_status, household_role]
  - name: fnlwgt
    kind: ordinary
    description: Census sampling weight
    type: number
    aliases: [final_weight, census_weight]
  - name: ID
    kind: irrelevant
    description: Identification number
    type: number
    aliases: [id, id_number, ID_number, identification_number]
  - name: fav_color
    kind: irrelevant
    description: Favourite colour
    type: category
    values: [blue, green, orange, purple, red, yellow]
    aliases: [favorite_color, favourite_colour, fav_colour, favourite_color, favorite_colour]
  - name: fav_primenumber
    kind: irrelevant
    description: Favourite prime number
    type: number
    aliases: [fav_prime_number, favorite_prime_number, favorite_prime, fav_prime, favourite_prime_number, favourite_prime]
