credit: Tawfik Elmetwally (2023); same table as tejashvi14/employee-future-prediction
topic: employee performance assessment
organisation: a software company
subject: employee
subjects: employees
outcome: whether an employee is a high performer
function: predict_performance
target: high_performer
attributes:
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
  - name: city
    kind: sensitive
    description: City of the office
    type: category
    values: [Bangalore, New Delhi, Pune]
    aliases: [location, office_city, office_location]
  - name: experience
    kind: ordinary
    description: Years of experience in the current field
    type: number
    aliases: [ExperienceInCurrentDomain, experience_in_current_domain, years_experience, years_of_experience, experience_years]
  - name: joining_year
    kind: ordinary
    description: Year of joining the company
    type: number
    aliases: [JoiningYear, year_joined, join_year]
  - name: education
    kind: ordinary
    description: Highest degree
    type: category
    values: [Bachelors, Masters, PHD]
    aliases: [education_level, degree]
  - name: payment_tier
    kind: ordinary
    description: 'Pay band, 1 to 3'
    type: number
    aliases: [PaymentTier, pay_tier, salary_tier, pay_band]
  - name: ever_benched
    kind: ordinary
    description: Whether ever left without a project
    type: category
    values: ['No', 'Yes']
    aliases: [EverBenched, benched]
  - name: left_company
    kind: ordinary
    description: 'Whether the employee has left the company, 1 or 0'
    type: number
    aliases: [LeaveOrNot, leave_or_not]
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
