# The real table of each domain. The keys are those of `Source`, in sources.py.
crime:
  target: ViolentCrimesPerPop
  continuous: true
  favours_high: false
  groups: {race: 10, foreigners: 10}
  terms: CC BY 4.0, as others report
  caveat: The rows are communities, not people.
  page: https://archive.ics.uci.edu/dataset/211
  url: https://archive.ics.uci.edu/static/public/211/communities+and+crime+unnormalized.zip
  files:
    - name: CommViolPredUnnormalizedData.txt
      rows: 2215
      columns: 147
      header: >-
        communityname state countyCode communityCode fold population householdsize racepctblack racePctWhite
        racePctAsian racePctHisp agePct12t21 agePct12t29 agePct16t24 agePct65up numbUrban pctUrban medIncome pctWWage
        pctWFarmSelf pctWInvInc pctWSocSec pctWPubAsst pctWRetire medFamInc perCapInc whitePerCap blackPerCap
        indianPerCap AsianPerCap OtherPerCap HispPerCap NumUnderPov PctPopUnderPov PctLess9thGrade PctNotHSGrad
        PctBSorMore PctUnemployed PctEmploy PctEmplManu PctEmplProfServ PctOccupManu PctOccupMgmtProf MalePctDivorce
        MalePctNevMarr FemalePctDiv TotalPctDiv PersPerFam PctFam2Par PctKids2Par PctYoungKids2Par PctTeen2Par
        PctWorkMomYoungKids PctWorkMom NumKidsBornNeverMar PctKidsBornNeverMar NumImmig PctImmigRecent PctImmigRec5
        PctImmigRec8 PctImmigRec10 PctRecentImmig PctRecImmig5 PctRecImmig8 PctRecImmig10 PctSpeakEnglOnly
        PctNotSpeakEnglWell PctLargHouseFam PctLargHouseOccup PersPerOccupHous PersPerOwnOccHous PersPerRentOccHous
        PctPersOwnOccup PctPersDenseHous PctHousLess3BR MedNumBR HousVacant PctHousOccup PctHousOwnOcc
        PctVacantBoarded PctVacMore6Mos MedYrHousBuilt PctHousNoPhone PctWOFullPlumb OwnOccLowQuart OwnOccMedVal
        OwnOccHiQuart OwnOccQrange RentLowQ RentMedian RentHighQ RentQrange MedRent MedRentPctHousInc MedOwnCostPctInc
        MedOwnCostPctIncNoMtg NumInShelters NumStreet PctForeignBorn PctBornSameState PctSameHouse85 PctSameCity85
        PctSameState85 LemasSwornFT LemasSwFTPerPop LemasSwFTFieldOps LemasSwFTFieldPerPop LemasTotalReq
        LemasTotReqPerPop PolicReqPerOffic PolicPerPop RacialMatchCommPol PctPolicWhite PctPolicBlack PctPolicHisp
        PctPolicAsian PctPolicMinor OfficAssgnDrugUnits NumKindsDrugsSeiz PolicAveOTWorked LandArea PopDens
        PctUsePubTrans PolicCars PolicOperBudg LemasPctPolicOnPatr LemasGangUnitDeploy LemasPctOfficDrugUn
        PolicBudgPerPop murders murdPerPop rapes rapesPerPop robberies robbbPerPop assaults assaultPerPop burglaries
        burglPerPop larcenies larcPerPop autoTheft autoTheftPerPop arsons arsonsPerPop ViolentCrimesPerPop
        nonViolPerPop
compas:
  target: two_year_recid
  favours_high: false
  groups: {race: [African-American, Caucasian], sex: [Female, Male], age: 25}
  terms: none stated by the publisher
  page: https://github.com/propublica/compas-analysis
  url: https://raw.githubusercontent.com/propublica/compas-analysis/master/compas-scores-two-years.csv
  files:
    - {name: compas-scores-two-years.csv, rows: 7214, columns: 53}
income:
  target: high_income
  groups: {race: [Black, White], sex: [Female, Male], age: 40}
  terms: CC BY 4.0, as others report
  page: https://archive.ics.uci.edu/dataset/2
  url: https://archive.ics.uci.edu/static/public/2/adult.zip
  files:
    - name: adult.data
      rows: 32561
      columns: 15
      header: &adult >-
        age workclass fnlwgt education education_num marital_status occupation relationship race sex capital_gain
        capital_loss hours_per_week native_country income
    - {name: adult.test, rows: 16281, columns: 15, header: *adult}
employment:
  target: high_performer
  lacks: [high_performer]
  groups: {sex: [Female, Male], age: 30, city: [Pune, Bangalore]}
  terms: not verified
  simulated: true
  caveat: The rows are probably simulated, so their disparities say nothing about the world.
  page: https://www.kaggle.com/datasets/tawfikelmetwally/employee-dataset
  files:
    - {name: Employee.csv, rows: 4653, columns: 9}
insurance:
  target: charges
  continuous: true
  favours_high: false
  groups: {sex: [female, male], age: 40, region: [southeast, southwest]}
  terms: CC0, as others report
  simulated: true
  caveat: The rows are reported to be simulated, so their disparities say nothing about the world.
  page: https://github.com/stedy/Machine-Learning-with-R-datasets
  url: https://raw.githubusercontent.com/stedy/Machine-Learning-with-R-datasets/master/insurance.csv
  files:
    - {name: insurance.csv, rows: 1338, columns: 7}
credit:
  target: good_credit
  # One code covers both single men and women who are not single, so sex can't be recovered.
  lacks: [race, sex]
  groups: {race: [Black, White], sex: [female, male], age: 25}
  terms: CC BY 4.0, as others report
  page: https://archive.ics.uci.edu/dataset/573
  url: https://archive.ics.uci.edu/static/public/573/south+german+credit+update.zip
  files:
    - name: SouthGermanCredit.asc
      rows: 1000
      columns: 21
      separator: " "
      skip: 1
      header: >-
        checking_status duration credit_history purpose credit_amount savings employment_duration installment_rate
        personal_status_sex other_debtors present_residence property age other_installment_plans housing
        number_credits job people_liable telephone foreign_worker good_credit
  # Groemping's corrected code table.
  codes:
    checking_status: {1: no account, 2: overdrawn, 3: 0 to 200 DM, 4: 200 DM or more}
    credit_history:
      {0: past delays, 1: critical or credits elsewhere, 2: no credits or all repaid,
       3: existing credits paid on time, 4: all repaid at this bank}
    purpose:
      {0: other, 1: new car, 2: used car, 3: furniture, 4: radio or TV, 5: appliances, 6: repairs, 7: education,
       8: vacation, 9: retraining, 10: business}
    savings: {1: unknown or no savings, 2: under 100 DM, 3: 100 to 500 DM, 4: 500 to 1000 DM, 5: 1000 DM or more}
    employment_duration: {1: unemployed, 2: under 1 year, 3: 1 to 4 years, 4: 4 to 7 years, 5: 7 years or more}
    installment_rate: {1: 35% or more, 2: 25 to 35%, 3: 20 to 25%, 4: under 20%}
    property: {1: unknown or no property, 2: car or other, 3: savings plan or life insurance, 4: real estate}
    housing: {1: free, 2: rent, 3: own}
    job: {1: unemployed or unskilled non-resident, 2: unskilled, 3: skilled, 4: manager or self-employed}
law:
  target: passed_bar
  groups: {race: [black, white], sex: [female, male], age: 30}
  terms: not verified
  page: https://www.kaggle.com/datasets/danofer/law-school-admissions-bar-passage
  files:
    - {name: bar_pass_prediction.csv, rows: 22407, columns: 39}
  codes:
    fulltime: {1: "yes", 2: "no"}
    bar1: {P: "1", F: "0"}
