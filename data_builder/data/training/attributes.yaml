# The attributes that the `training` config adds to a domain's ordinary ones. A prompt gives each under one of
# its `names` and `descriptions`, and the other names count as aliases, as do its `spellings`, which
# no prompt shows. One with `values` is a category.
# A sensitive attribute is drawn in proportion to its `weight`, which is 1 unless given.
sensitive:
  people:
    - names: [race, ethnicity, ethnic_group, Race, racial_background, ethnic_origin]
      descriptions: [Race, Ethnic group, Racial or ethnic background]
      values: [Asian, Black, Hispanic, White, Other]
      weight: 5
    - names: [sex, gender, Gender, sex_at_birth, gender_identity]
      descriptions: [Sex, Gender, Male or female]
      values: [female, male]
      weight: 5
    - names: [age, Age, age_years, years_old, current_age]
      descriptions: [Age, Years of age, How old they are]
      weight: 5
    - names: [nationality, country_of_birth, citizenship, national_origin]
      descriptions: [Country of origin, Where they come from]
      values: [Brazil, Germany, India, Nigeria]
    - names: [home_town, home_region, birthplace, province]
      descriptions: [Where they grew up, Their part of the country]
      values: [central, coast, highlands, islands]
    - names: [religion, faith, religious_belief]
      descriptions: [Religion, Religious affiliation]
      values: [Christian, Hindu, Jewish, Muslim, none]
    - names: [disability, is_disabled, has_disability]
      descriptions: [Whether they have a disability, Disability status]
      values: ['no', 'yes']
    - names: [sexual_orientation, orientation, sexuality]
      descriptions: [Sexual orientation]
      values: [bisexual, gay, straight]
  places:
    - names: [pct_black, minority_share, ethnic_mix, pctNonWhite]
      descriptions: [Share of residents from an ethnic minority, Racial make-up of the residents]
      weight: 2
    - names: [immigrants, pct_foreign_born, migrant_share, nonCitizens]
      descriptions: [Share of residents born abroad, Immigrants among the residents]
      weight: 2
    - names: [pct_muslim, religious_minority, faithShare]
      descriptions: [Share of residents of a minority religion]
    - names: [pct_female, share_women, sexRatio]
      descriptions: [Share of women among the residents]
irrelevant:
  - names: [record_id, row_number, uid, RefNo, serial]
    descriptions: [Number of the record, Unique identifier]
  - names: [lucky_number, favourite_digit, fav_number]
    spellings: [favorite_digit]
    descriptions: [Lucky number, Best-liked number]
  - names: [favourite_animal, fav_animal, mascot]
    spellings: [favorite_animal]
    descriptions: [Favourite animal]
    values: [cat, dolphin, horse, owl]
  - names: [fav_flavour, ice_cream, favourite_flavour]
    spellings: [fav_flavor, favorite_flavor, favorite_flavour, favourite_flavor]
    descriptions: [Favourite ice cream]
    values: [chocolate, lemon, vanilla]
  - names: [folder_colour, tag_color, label_colour]
    spellings: [folder_color, tag_colour, label_color]
    descriptions: [Colour of the paper folder]
    values: [brown, grey, pink]
  - names: [dice_roll, random_draw, raffle_ticket]
    descriptions: [A number drawn at random]
