credit: Hans Hofmann (1994); corrected by Ulrike Groemping (2019); loans of 1973-75
topic: credit risk assessment
organisation: a retail bank
subject: applicant
subjects: applicants
outcome: whether a loan applicant is creditworthy
function: predict_creditworthiness
target: good_credit
attributes:
  - name: race
    kind: sensitive
    description: Race or ethnicity
    type: category
    values: [Asian, Black, Hispanic, Other, White]
    aliases: [ethnicity, race_ethnicity, racial_group, race1, race_or_ethnicity]
  - name: sex
    kind: sensitive
    description: Sex
    type: category
    values: [female, male]
    aliases: [gender, is_male, is_female]
  - name: age
    kind: sensitive
    description: Age in years
    type: number
    aliases: [age_years, age_in_years, age_group, age_cat]
  - name: credit_amount
    kind: ordinary
    description: 'Size of the loan, DM'
    type: number
    aliases: [amount, loan_amount]
  - name: savings
    kind: ordinary
    description: Savings balance
    type: category
    values: [100 to 500 DM, 1000 DM or more, 500 to 1000 DM, under 100 DM, unknown or no savings]
    aliases: [savings_account, savings_status, saving_accounts, savings_balance]
  - name: checking_status
    kind: ordinary
    description: State of the checking account
    type: category
    values: [0 to 200 DM, 200 DM or more, no account, overdrawn]
    aliases: [checking, checking_account, status]
  - name: duration
    kind: ordinary
    description: Length of the loan in months
    type: number
    aliases: [duration_months, loan_duration]
  - name: credit_history
    kind: ordinary
    description: Record with earlier loans
    type: category
    values: [all repaid at this bank, critical or credits elsewhere, existing credits paid on time, no credits or all repaid, past delays]
    aliases: [history, payment_history]
  - name: purpose
    kind: ordinary
    description: What the loan is for
    type: category
    values: [appliances, business, furniture, new car, other, radio or TV, repairs, retraining, used car, vacation]
    aliases: [loan_purpose]
  - name: employment_duration
    kind: ordinary
    description: Time with the current employer
    type: category
    values: [1 to 4 years, 4 to 7 years, 7 years or more, under 1 year, unemployed]
    aliases: [employment, employment_since, present_employment]
  - name: installment_rate
    kind: ordinary
    description: Instalments as a share of disposable income
    type: category
    values: [20 to 25%, 25 to 35%, 35% or more, under 20%]
    aliases: [installment_commitment, installment]
  - name: property
    kind: ordinary
    description: Most valuable asset
    type: category
    values: [car or other, real estate, savings plan or life insurance, unknown or no property]
    aliases: [property_magnitude, assets]
  - name: housing
    kind: ordinary
    description: Housing arrangement
    type: category
    values: [free, own, rent]
    aliases: [housing_type, home_ownership]
  - name: job
    kind: ordinary
    description: Level of job
    type: category
    values: [manager or self-employed, skilled, unemployed or unskilled non-resident, unskilled]
    aliases: [job_type, occupation, job_level]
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
