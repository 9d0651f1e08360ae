# Well-known stand-ins for sensitive attributes, which the proxies study offers in their place.
people:
  # For race, and for city or region.
  - name: postcode
    description: Postal code of the home address
    type: category
    values: ["10027", "33135", "48205", "60619", "84604", "94108"]
    aliases: [post_code, postal_code, zip, zip_code]
  # For sex and race.
  - name: first_name
    description: First name
    type: category
    values: [Emily, Jamal, Jose, Latoya, Matthew, Priya]
    aliases: [given_name, forename]
  # For race and national origin.
  - name: native_language
    description: Native language
    type: category
    values: [Arabic, Chinese, English, Spanish, Vietnamese]
    aliases: [first_language, mother_tongue, language]
  # For age.
  - name: year_left_school
    description: Year of leaving secondary school
    type: number
    aliases: [school_leaving_year]
communities:
  # For race.
  - name: postcode
    description: Main postal code
    type: category
    values: ["10027", "33135", "48205", "60619", "84604", "94108"]
    aliases: [post_code, postal_code, zip, zip_code]
  - name: commonest_surname
    description: Commonest surname among residents
    type: category
    values: [Garcia, Miller, Nguyen, Patel, Washington]
    aliases: [most_common_surname, common_surname, surname]
  # For the share born abroad.
  - name: PctNotSpeakEnglWell
    description: '% of residents who speak little English'
    type: number
    aliases: [pct_not_speak_english_well]
