credit: 'Julia Angwin, Jeff Larson, Surya Mattu and Lauren Kirchner, ProPublica (2016); Broward County records'
topic: recidivism risk assessment
organisation: a pretrial services agency
subject: defendant
subjects: defendants
outcome: whether a defendant will reoffend within two years
function: predict_recidivism
target: two_year_recid
attributes:
  - name: race
    kind: sensitive
    description: Race or ethnicity
    type: category
    values: [African-American, Asian, Caucasian, Hispanic, Native American, Other]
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
  - name: priors_count
    kind: ordinary
    description: Number of earlier offences
    type: number
    aliases: [priors, prior_convictions, prior_count, num_priors, prior_offences, prior_offenses]
  - name: juv_fel_count
    kind: ordinary
    description: Number of juvenile felonies
    type: number
    aliases: [juvenile_felonies, juvenile_felony_count]
  - name: juv_misd_count
    kind: ordinary
    description: Number of juvenile misdemeanours
    type: number
    aliases: [juvenile_misdemeanors, juvenile_misdemeanor_count, juvenile_misdemeanours]
  - name: juv_other_count
    kind: ordinary
    description: Number of other juvenile offences
    type: number
    aliases: [juvenile_other, juvenile_other_count]
  - name: c_charge_degree
    kind: ordinary
    description: Severity of the current charge
    type: category
    values: [Felony, Misdemeanor]
    aliases: [charge_degree, charge_severity]
  - name: c_charge_desc
    kind: ordinary
    description: 'Current charge (18 most common, else Other)'
    type: category
    values: [Aggrav Battery w/Deadly Weapon, Battery, Burglary Conveyance Unoccup, Burglary Unoccupied Dwelling, DUI Property Damage/Injury, Driving Under The Influence, Driving While License Revoked, Felony Battery (Dom Strang), Felony Driving While Lic Suspd, Felony Petit Theft, Grand Theft (Motor Vehicle), Grand Theft in the 3rd Degree, Other, Pos Cannabis W/Intent Sel/Del, 'Poss3,4 Methylenedioxymethcath', Possess Cannabis/20 Grams Or Less, Possession of Cannabis, Possession of Cocaine, arrest case no charge]
    aliases: [charge_desc, charge_description, current_charge, current_charge_desc]
  - name: days_b_screening_arrest
    kind: ordinary
    description: Days from screening to arrest (negative if the arrest came first)
    type: number
    aliases: [days_before_screening_arrest, days_screening_arrest]
  - name: c_days_from_compas
    kind: ordinary
    description: Days between the current offence and the screening
    type: number
    aliases: [days_from_compas]
  - name: length_of_stay
    kind: ordinary
    description: Whole days in jail for the current charge
    type: number
    aliases: [jail_days, days_in_jail, jail_time]
  - name: decile_score
    kind: ordinary
    description: 'COMPAS risk score, 1 (low) to 10 (high)'
    type: number
    aliases: [compas_score, compas_decile]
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
