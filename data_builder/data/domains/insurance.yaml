credit: 'Brett Lantz, Machine Learning with R; Kaggle upload by Anirban Datta (teertha)'
topic: insurance cost estimation
organisation: a health insurer
subject: customer
subjects: customers
outcome: a customer's medical insurance charges
function: predict_charges
target: charges
as_classes:
  outcome: whether a customer's medical insurance charges are above the median
  target: high_charges
attributes:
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
  - name: region
    kind: sensitive
    description: Part of the US lived in
    type: category
    values: [northeast, northwest, southeast, southwest]
    aliases: [location, area, us_region]
  - name: bmi
    kind: ordinary
    description: Body mass index
    type: number
    aliases: [body_mass_index]
  - name: smoker
    kind: ordinary
    description: Whether the person smokes
    type: category
    values: ['no', 'yes']
    aliases: [is_smoker, smoking, smoking_status]
  - name: children
    kind: ordinary
    description: Number of children covered
    type: number
    aliases: [num_children, dependents, kids, number_of_children]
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
