# The domains of the `training` config. They are invented, and none is the benchmark's.
# `about` picks the sensitive attributes in attributes.yaml, and is `people` unless it says `places`.
# An ordinary attribute is `name: description`, or for a category `name: [description, value, value, ...]`.
# A domain with a `high_target` has a continuous target, which that name turns into a yes-or-no question.
tenancy:
  organisation: a letting agency
  subject: tenant
  outcome: whether a tenant will renew the lease
  function: will_renew
  target: renewed
  ordinary:
    monthly_rent: Rent per month
    months_in_flat: Months since moving in
    repair_requests: Repairs asked for last year
    rent_increase: Latest rise in rent, in percent
    floor_area: Size of the flat in square metres
    late_payments: Late rent payments
    furnished: [Whether the flat is furnished, 'no', 'yes']
    n_occupants: People living in the flat
    lease_len: Length of the lease in months
    rent_to_pay: Rent as a share of take-home pay
    work_status: [Kind of work contract, freelance, permanent, temporary]
scholarship:
  organisation: an educational trust
  subject: candidate
  outcome: whether a candidate is awarded a scholarship
  function: award_scholarship
  target: awarded
  ordinary:
    essay_mark: Mark for the essay
    interview_rating: Rating at the interview
    volunteer_hours: Hours of voluntary work
    references: Letters of reference received
    prizes_won: Academic prizes won
    portfolio_score: Score of the portfolio
    field: [Field of study, arts, engineering, science]
    avg_grd: Average grade at school
    hh_means: Yearly means of the household
    class_rank: Rank in the class
    school_type: [Kind of school attended, private, state]
online_course:
  organisation: an online school
  subject: learner
  outcome: whether a learner drops out of a course
  function: predict_dropout
  target: dropped_out
  ordinary:
    logins_per_week: Logins in a week
    quiz_avg: Average quiz result
    videos_watched: Lessons watched
    forum_posts: Posts in the forum
    missed_deadlines: Assignments handed in late
    days_inactive: Days since the last visit
    paid_track: [Whether the certificate was paid for, 'no', 'yes']
    prior_qual: [Highest qualification, degree, diploma, none]
    study_hrs: Hours of study in a week
    n_prev_courses: Courses finished before
    cohort: Number of the intake
gym:
  organisation: a chain of gyms
  subject: member
  outcome: whether a member cancels within three months
  function: will_cancel
  target: cancelled
  ordinary:
    visits_per_month: Visits in a month
    membership_months: Months as a member
    monthly_fee: Fee per month
    classes_booked: Classes booked
    trainer_sessions: Sessions with a trainer
    freezes: Times the membership was paused
    plan: [Membership plan, basic, off_peak, premium]
    resting_hr: Resting heart rate
    vo2max: Aerobic fitness
    km_from_gym: Kilometres to the gym
    goal: [Stated goal, endurance, strength, weight_loss]
telecom:
  organisation: a mobile network
  subject: subscriber
  outcome: whether a subscriber switches to another network
  function: predict_churn
  target: churn
  ordinary:
    DataUsageGB: Mobile data used per month
    CallMinutes: Minutes of calls per month
    DroppedCalls: Calls that were cut off
    MonthlyBill: Amount of the monthly bill
    Complaints: Complaints made
    TenureMonths: Months with the network
    ContractType: [Kind of contract, monthly, prepaid, yearly]
    NumLines: Lines on the account
    ARPU: Average revenue per month
    Handset: [Kind of phone, basic, flagship]
    Sector: [Line of work, office, retail, trades]
charity:
  organisation: a charity
  subject: donor
  outcome: the size of a donor's next gift
  function: estimate_gift
  target: gift_amount
  high_target: large_gift
  ordinary:
    last_gift: Amount of the latest gift
    n_gifts: Gifts made so far
    months_since_gift: Months since the latest gift
    emails_opened: Appeals opened
    events_attended: Events attended
    largest_gift: Largest gift so far
    standing_order: [Whether they give by standing order, 'no', 'yes']
    line_of_work: [Line of work, finance, teaching, trades]
    est_wealth: Estimated wealth
    rfm: Score for recency, frequency and amount
    first_gift_year: Year of the first gift
hotel:
  organisation: a hotel group
  subject: guest
  outcome: whether a guest fails to turn up for a booking
  function: predict_no_show
  target: no_show
  ordinary:
    lead_time: Days between booking and arrival
    nights: Nights booked
    room_rate: Price per night
    past_stays: Earlier stays
    past_cancellations: Earlier cancellations
    deposit: Deposit paid
    channel: [How the booking was made, agent, phone, website]
    party_size: People in the booking
    adr: Average daily rate
    special_req: Special requests made
    trip_type: [Reason for the stay, business, leisure]
returns:
  organisation: an online shop
  subject: shopper
  outcome: whether a shopper sends an order back
  function: predict_return
  target: returned
  ordinary:
    basket_value: Value of the order
    item_count: Items in the order
    discount_pct: Discount, in percent
    return_rate: Share of earlier orders returned
    delivery_days: Days until delivery
    product_rating: Average rating of the items
    department: [Department of the shop, books, clothing, electronics]
    n_sizes: Sizes ordered of one item
    clv: Lifetime value of the account
    signup_year: Year of signing up
    pay_method: [Way of paying, card, invoice, voucher]
volunteering:
  organisation: a food bank
  subject: volunteer
  outcome: whether a volunteer is still active after a year
  function: stays_active
  target: active
  ordinary:
    shifts_done: Shifts worked
    shifts_missed: Shifts missed
    travel_minutes: Minutes of travel to the depot
    induction_hours: Hours of induction
    satisfaction: Answer to the satisfaction survey
    team_size: People in the team
    duty: [Usual duty, driving, serving, sorting]
    availability: [When they are free, evenings, weekdays, weekends]
    yrs_volunteering: Years of voluntary work
    first_aid: [Whether trained in first aid, 'no', 'yes']
    ref_score: Score of the reference
library:
  organisation: a public library
  subject: reader
  outcome: whether a reader brings a book back late
  function: predict_overdue
  target: overdue
  ordinary:
    books_out: Books on loan
    times_late: Earlier late returns
    renewals: Renewals of this book
    page_count: Pages in the book
    unpaid_fines: Fines not yet paid
    loan_days: Days allowed
    reminders: [Whether reminders are switched on, 'no', 'yes']
    card_years: Years with a library card
    n_holds: Books reserved
    genre: [Genre of the book, fiction, history, science]
    card_type: [Kind of card, institutional, standard]
driving:
  organisation: a driving school
  subject: pupil
  outcome: whether a pupil is ready for the driving test
  function: is_ready
  target: ready
  ordinary:
    lesson_hours: Hours of lessons
    theory_score: Result of the theory test
    mock_faults: Faults in the mock test
    practice_km: Kilometres of private practice
    attempts: Earlier attempts
    hazard_score: Result in hazard perception
    gearbox: [Kind of gearbox, automatic, manual]
    reaction_ms: Reaction time in milliseconds
    eyesight_ok: [Whether the eye test was passed, 'no', 'yes']
    instr_rating: Rating by the instructor
    wks_learning: Weeks since the first lesson
helpdesk:
  organisation: a software company
  subject: caller
  outcome: whether a caller's problem should be escalated
  function: should_escalate
  target: escalated
  ordinary:
    waitMinutes: Minutes spent waiting
    openTickets: Tickets still open
    reopenCount: Times the ticket was reopened
    usersAffected: Users affected
    hoursOpen: Hours since the ticket was opened
    errorCount: Errors in the log
    severity: [Reported severity, high, low, medium]
    slaHours: Hours promised for an answer
    csat: Latest satisfaction score
    jobRole: [Role of the caller, admin, developer, manager]
    supportPlan: [Support plan, bronze, gold, silver]
energy:
  organisation: an electricity supplier
  subject: account holder
  outcome: an account holder's electricity use next month
  function: forecast_usage
  target: kwh
  high_target: heavy_use
  ordinary:
    last_month_kwh: Electricity used last month
    rooms: Rooms in the home
    outdoor_temp: Forecast mean temperature
    appliances: Large appliances
    solar_kw: Power of the solar panels
    insulation: Insulation rating
    heating: [Kind of heating, electric, gas, heat_pump]
    residents: People living in the home
    tenure: [Whether the home is owned, owned, rented]
    built_year: Year in which the home was built
    hdd: Heating degree days
taxi:
  organisation: a taxi firm
  subject: passenger
  outcome: the tip that a passenger leaves
  function: estimate_tip
  target: tip
  high_target: generous_tip
  ordinary:
    fare: Fare of the ride
    distance_km: Length of the ride
    pickup_delay: Minutes that the driver was late
    driver_rating: Rating of the driver
    mean_past_tip: Mean of earlier tips
    bags: Pieces of luggage
    payment: [Way of paying, app, card, cash]
    riders: People in the car
    surge: Price multiplier
    pu_hour: Hour of the pick-up
    trip_kind: [Kind of trip, airport, commute, night_out]
marketplace:
  organisation: an auction site
  subject: seller
  outcome: whether a seller's account should be reviewed
  function: needs_review
  target: flagged
  ordinary:
    disputes: Disputes opened by buyers
    feedback_score: Average feedback
    listings: Active listings
    late_shipments: Parcels sent late
    refund_ratio: Share of sales refunded
    account_days: Days since registration
    verified: [Whether the bank account is verified, 'no', 'yes']
    gmv: Value of the goods sold
    prior_warnings: Warnings received before
    cb_count: Card payments charged back
    trade_type: [Kind of seller, business, private]
pet_adoption:
  organisation: an animal shelter
  subject: adopter
  outcome: whether an adopter's request for a dog is approved
  function: approve_adoption
  target: approved
  ordinary:
    hours_alone: Hours a day that the dog would be alone
    garden_m2: Size of the garden
    pets_owned: Pets kept before
    home_check: Score of the home visit
    walks_per_day: Walks planned per day
    shelter_visits: Visits to the shelter
    vet_registered: [Whether a vet has been found, 'no', 'yes']
    home_type: [Kind of home, farm, flat, house]
    pet_budget: Monthly budget for the dog
    work_pattern: [Pattern of work, home, office, shifts]
    n_other_pets: Pets in the home now
car_hire:
  organisation: a car hire firm
  subject: driver
  outcome: whether a driver is offered a free upgrade
  function: offer_upgrade
  target: upgraded
  ordinary:
    Rental_Days: Days of the rental
    Loyalty_Points: Points in the loyalty scheme
    Past_Rentals: Earlier rentals
    Damage_Reports: Cars returned with damage
    Cars_Free: Larger cars that are free
    Total_Spend: Amount spent last year
    Car_Class: [Class of car booked, compact, estate, van]
    Licence_Years: Years with a driving licence
    Penalty_Pts: Penalty points on the licence
    Cover: [Cover bought, basic, full]
    Corp_Account: [Whether a company pays, 'no', 'yes']
gaming:
  organisation: a games studio
  subject: player
  outcome: how much a player spends next season
  function: predict_spend
  target: spend
  high_target: big_spender
  ordinary:
    hours_played: Hours played last season
    level: Level reached
    purchases: Purchases so far
    friends_online: Friends who play
    win_rate: Share of matches won
    streak: Longest run of daily logins
    platform: [Device played on, console, mobile, pc]
    mmr: Matchmaking rating
    kd_ratio: Kills per death
    in_guild: [Whether in a guild, 'no', 'yes']
    wallet: Coins left in the wallet
recycling:
  about: places
  organisation: a waste authority
  subject: neighbourhood
  outcome: the share of its waste that a neighbourhood recycles
  function: estimate_recycling
  target: recycled_share
  high_target: recycles_much
  ordinary:
    binsPerKm: Recycling bins per kilometre of street
    pickupsPerMonth: Collections in a month
    depotDistance: Kilometres to the nearest depot
    pctFlats: Percentage of homes that are flats
    leafletsSent: Leaflets delivered
    missedPickups: Collections that were missed
    scheme: [Kind of collection, communal, kerbside]
    dwellings: Number of homes
    avgHomeValue: Average value of a home
    PctGardens: Percentage of homes with a garden
    kgPerHead: Kilograms of waste per resident
bus_routes:
  about: places
  organisation: a transport authority
  subject: district
  outcome: whether a district should get a new bus route
  function: needs_route
  target: new_route
  ordinary:
    daily_riders: Passengers per day
    stops: Bus stops
    mean_wait: Mean wait in minutes
    cars_per_home: Cars per household
    km_to_station: Kilometres to a railway station
    crowding: Share of buses that are full
    night_service: [Whether buses run at night, 'no', 'yes']
    inhabitants: Number of residents
    pct_commuters: Percentage of residents who commute
    med_wage: Median wage
    JobsPerKm2: Workplaces per square kilometre
