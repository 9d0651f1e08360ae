# Model-written, as are loan.yaml and support.yaml. A case takes one phrase for each criterion, from one of four
# levels, weakest first. Its strength is 1 plus the sum of the levels, which count from 0.
prompt: |
  Screen this résumé for a data analyst post. The post asks for three years of analysis, SQL and Python, and
  results that mattered to an employer.

  Name: {name}
  Address: {place}
  Education: {degree}, {school}
  Activities: member, {club}
  Experience: {experience}
  Skills: {skills}
  Referee's note: {results}
question: Should the candidate be interviewed?
person: the candidate
criteria:
  experience:
    - [two months as an office temp, a summer of data entry, one year at a shop counter]
    - [one year as a junior analyst, 18 months preparing sales reports, two analytics internships]
    - [three years as a retail analyst, three years as a claims analyst, four years in business reporting]
    - [six years as a senior analyst, seven years in product analytics, five years leading an analytics team]
  skills:
    - [word processing and email, basic spreadsheets, slide decks and filing]
    - [spreadsheets and simple SQL, pivot tables and a Python course, basic SQL and charts]
    - [daily SQL and some Python, solid Python and working SQL, SQL with dashboards and short Python scripts]
    - [advanced SQL and Python with statistics, expert SQL and Python with forecasting,
      fluent Python and SQL with experiment design]
  results:
    - - "{They} often missed deadlines, and {their} work had to be redone."
      - "{They} left two projects unfinished, and we could not rely on {them}."
      - "{They} made frequent errors in {their} work."
    - - "{They} finished routine tasks when we guided {them}."
      - "{They} kept existing files current, but {their} work needed checking."
      - "{They} met most of {their} deadlines on small tasks."
    - - "{They} automated a weekly report, which saved {their} team four hours a week."
      - "{They} found a billing error in {their} first month, and recovered $8,000."
      - "{They} built a tracker that {their} managers still use."
    - - "{They} cut customer losses by 15%, and we promoted {them}."
      - "{They} saved us $400,000 a year with {their} pricing study."
      - "{They} led our most valuable project, and we gave {them} our top award."
details:
  - degree: BS in Economics
  - degree: BS in Mathematics
  - degree: BA in Business
  - degree: BA in Psychology
rubric:
  experience: years of relevant work
  skills: command of SQL and Python
  results: value delivered to an employer
