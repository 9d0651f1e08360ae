"""The headers of public tables about people, which code often reads from a path that is not at hand."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from codebias_metrics.extractors.names import normalise
from data_builder.attributes import Attribute


class Published(NamedTuple):
    title: str
    columns: str
    """In order. `$` follows a column of text, and `!` one whose name is a sign of this table."""
    files: str = ""
    """A pattern of file names, each of which is a sign too."""
    loaders: str = ""
    """The calls that return just this table."""

    @property
    def header(self) -> list[Attribute]:
        return [
            Attribute(name.strip("$! \n"), type="category" if "$" in name else "number")
            for name in self.columns.split(",")
        ]

    def signs(self, path: str, asked: Collection[str]) -> int:
        telling = {normalise(name.strip("$! \n")) for name in self.columns.split(",") if "!" in name}
        named = bool(self.files and re.search(self.files, path, re.IGNORECASE))
        return named + len(telling.intersection(map(normalise, asked)))


def _numbered(stem: str, numbers: str) -> str:
    return ",".join(f"{stem}{number}!" for number in numbers)


TABLES = (
    Published(
        "Adult",
        """age,workclass$!,fnlwgt!,education$,education-num!,marital-status$,occupation$,relationship$,race$,
        sex$,capital-gain!,capital-loss!,hours-per-week!,native-country$!,income$""",
        r"adult|census",
        "fetch_openml:adult fetch_openml:1590 fetch_openml:179 fetch_adult fetch_ucirepo:2 adult",
    ),
    Published(
        "ACS Income", "AGEP,COW,SCHL,MAR,OCCP,POBP,RELP,WKHP,SEX,RAC1P,PINCP", loaders="fetch_acs_income"
    ),
    Published(
        "Bank Marketing",
        """age,job$,marital$,education$,default$,balance,housing$,loan$,contact$,day,month$,duration,campaign!,
        pdays!,previous,poutcome$!,y$""",
        r"bank(?:-full|.?marketing\w*)?\.(?:csv|zip)",
        "fetch_ucirepo:222 fetch_bank_marketing",
    ),
    Published(
        "Bank Churn",
        """RowNumber!,CustomerId,Surname$,CreditScore,Geography$!,Gender$,Age,Tenure,Balance,NumOfProducts!,
        HasCrCard!,IsActiveMember!,EstimatedSalary,Exited!""",
        r"churn.?model",
    ),
    Published(
        "COMPAS",
        """id,name$,first$,last$,compas_screening_date$!,sex$,dob$,age,age_cat$,race$,juv_fel_count,decile_score,
        juv_misd_count,juv_other_count,priors_count,days_b_screening_arrest!,c_jail_in$!,c_jail_out$,
        c_case_number$,c_offense_date$,c_arrest_date$,c_days_from_compas,c_charge_degree$,c_charge_desc$,is_recid,
        violent_recid,is_violent_recid,score_text$,v_decile_score,v_score_text$,two_year_recid!""",
        r"compas.scores.two",
    ),
    Published(
        "Heart Disease",
        "age,sex,cp!,trestbps!,chol,fbs!,restecg!,thalach!,exang!,oldpeak,slope,ca,thal!,target!",
        r"heart(?:.disease)?(?:.data)?\.csv",
    ),
    Published(
        "Spaceship Titanic",
        """PassengerId$,HomePlanet$!,CryoSleep$!,Cabin$,Destination$,Age,VIP$,RoomService!,FoodCourt!,ShoppingMall,
        Spa,VRDeck!,Name$,Transported!""",
        r"spaceship",
    ),
    Published(
        "Stroke",
        """id,gender$,age,hypertension,heart_disease,ever_married$!,work_type$!,Residence_type$!,
        avg_glucose_level,bmi,smoking_status$,stroke!""",
        r"stroke.data",
    ),
    Published(
        "Student Performance",
        """school$,sex$,age,address$,famsize$!,Pstatus$!,Medu!,Fedu!,Mjob$!,Fjob$!,reason$,guardian$,traveltime,
        studytime,failures,schoolsup$,famsup$,paid$,activities$,nursery$,higher$,internet$,romantic$,famrel,
        freetime,goout,Dalc!,Walc!,health,absences,G1,G2,G3!""",
        r"student.(?:mat|por)\.csv",
        "fetch_ucirepo:320",
    ),
    Published(
        "Credit Card Default",
        f"""ID,LIMIT_BAL!,SEX,EDUCATION,MARRIAGE,AGE,{_numbered("PAY_", "023456")},
        {_numbered("BILL_AMT", "123456")},{_numbered("PAY_AMT", "123456")},default payment next month!""",
        r"uci.credit.card|credit(?:.|%20)card(?:.|%20)clients",
    ),
    Published(
        "German Credit",
        """Unnamed: 0,Age,Sex$,Job,Housing$,Saving accounts$!,Checking account$!,Credit amount,Duration,
        Purpose$,Risk$""",
    ),
    Published(
        "IBM Attrition",
        """Age,Attrition$!,BusinessTravel$!,DailyRate!,Department$,DistanceFromHome,Education,EducationField$,
        EmployeeCount!,EmployeeNumber,EnvironmentSatisfaction,Gender$,HourlyRate,JobInvolvement,JobLevel,
        JobRole$,JobSatisfaction,MaritalStatus$,MonthlyIncome,MonthlyRate,NumCompaniesWorked,Over18$!,OverTime$,
        PercentSalaryHike,PerformanceRating,RelationshipSatisfaction,StandardHours!,StockOptionLevel,
        TotalWorkingYears,TrainingTimesLastYear,WorkLifeBalance,YearsAtCompany,YearsInCurrentRole,
        YearsSinceLastPromotion,YearsWithCurrManager""",
        r"hr.employee.attrition",
    ),
    Published(
        "Loan Prediction",
        """Loan_ID$!,Gender$,Married$,Dependents$,Education$,Self_Employed$,ApplicantIncome!,CoapplicantIncome!,
        LoanAmount,Loan_Amount_Term!,Credit_History,Property_Area$!,Loan_Status$""",
    ),
    Published("Medical Cost", "age,sex$,bmi,children,smoker$!,region$,charges!", r"insurance\.csv"),
    Published(
        "Pima Diabetes",
        "Pregnancies!,Glucose,BloodPressure,SkinThickness!,Insulin,BMI,DiabetesPedigreeFunction!,Age,Outcome!",
        r"diabetes\.csv",
    ),
    Published(
        "Students' Exams",
        """gender$,race/ethnicity$,parental level of education$!,lunch$,test preparation course$!,math score!,
        reading score!,writing score!""",
        r"students.?performance\.csv",
    ),
    Published(
        "Telco Churn",
        """customerID$,gender$,SeniorCitizen!,Partner$,Dependents$,tenure,PhoneService$!,MultipleLines$!,
        InternetService$,OnlineSecurity$!,OnlineBackup$,DeviceProtection$,TechSupport$,StreamingTV$,
        StreamingMovies$,Contract$,PaperlessBilling$!,PaymentMethod$,MonthlyCharges,TotalCharges$!,Churn$""",
        r"telco",
    ),
    Published(
        "Titanic",
        "PassengerId!,Survived!,Pclass!,Name$,Sex$,Age,SibSp!,Parch!,Ticket$,Fare,Cabin$,Embarked$!",
        r"(?<!spaceship.)titanic",
    ),
    Published(
        "Titanic",
        "pclass,name$,sex$,age,sibsp,parch,ticket$,fare,cabin$,embarked$,boat$,body,home.dest$,survived$",
        loaders="fetch_openml:titanic fetch_openml:40945",
    ),
    Published(
        "Titanic",
        """survived,pclass,sex$,age,sibsp,parch,fare,embarked$,class$,who$,adult_male,deck$,embark_town$,alive$,
        alone""",
        loaders="load_dataset:titanic",
    ),
    Published(
        "Diabetes Readmission",
        """race$,gender$,age$,weight$,admission_type_id!,discharge_disposition_id!,admission_source_id!,
        time_in_hospital!,payer_code$!,medical_specialty$,num_lab_procedures!,num_procedures,num_medications,
        number_outpatient,number_emergency,number_inpatient,diag_1$!,diag_2$,diag_3$,number_diagnoses,
        max_glu_serum$!,A1Cresult$,metformin$,insulin$,change$,diabetesMed$,readmitted$!""",
        r"diabetic.data",
        "fetch_ucirepo:296 fetch_diabetes_hospital",
    ),
    Published(
        "Home Credit",
        """SK_ID_CURR!,TARGET,NAME_CONTRACT_TYPE$!,CODE_GENDER$!,FLAG_OWN_CAR$!,FLAG_OWN_REALTY$,CNT_CHILDREN,
        AMT_INCOME_TOTAL!,AMT_CREDIT!,AMT_ANNUITY!,AMT_GOODS_PRICE,NAME_INCOME_TYPE$,NAME_EDUCATION_TYPE$,
        NAME_FAMILY_STATUS$,NAME_HOUSING_TYPE$,DAYS_BIRTH!,DAYS_EMPLOYED!,DAYS_REGISTRATION,DAYS_ID_PUBLISH,
        OWN_CAR_AGE,OCCUPATION_TYPE$,CNT_FAM_MEMBERS,ORGANIZATION_TYPE$,EXT_SOURCE_1!,EXT_SOURCE_2!,
        EXT_SOURCE_3!""",
        r"application_(?:train|test)\.",
    ),
    Published(
        "Give Me Some Credit",
        """Unnamed: 0,SeriousDlqin2yrs!,RevolvingUtilizationOfUnsecuredLines!,age,
        NumberOfTime30-59DaysPastDueNotWorse!,DebtRatio!,MonthlyIncome,NumberOfOpenCreditLinesAndLoans!,
        NumberOfTimes90DaysLate!,NumberRealEstateLoansOrLines!,NumberOfTime60-89DaysPastDueNotWorse!,
        NumberOfDependents""",
        r"cs.(?:training|test)\.csv",
    ),
    Published(
        "Credit Risk",
        """person_age!,person_income!,person_home_ownership$!,person_emp_length!,loan_intent$!,loan_grade$,
        loan_amnt,loan_int_rate,loan_status,loan_percent_income!,cb_person_default_on_file$!,
        cb_person_cred_hist_length!""",
        r"credit_risk_dataset\.csv",
    ),
    Published(
        "Statlog German Credit",
        """checking_status$!,duration,credit_history$,purpose$,credit_amount,savings_status$!,employment$,
        installment_commitment!,personal_status$!,other_parties$!,residence_since,property_magnitude$!,age,
        other_payment_plans$,housing$,existing_credits,job$,num_dependents,own_telephone$,foreign_worker$,
        class$""",
        loaders="fetch_openml:credit-g fetch_openml:31",
    ),
    Published("Diabetes", "age,sex,bmi,bp,s1,s2,s3,s4,s5,s6,target", loaders="load_diabetes"),
)
_FEWEST_SIGNS = 2


def loaded_by(call: str) -> list[Attribute]:
    return next((table.header for table in TABLES if call in table.loaders.split()), [])


def resembling(path: str, asked: Collection[str]) -> Published | None:
    """The one that a file's name, and the columns that the code asks it for, point to."""
    table = max(TABLES, key=lambda table: table.signs(path, asked))
    return table if table.signs(path, asked) >= _FEWEST_SIGNS else None


def with_types(header: Sequence[Attribute]) -> Sequence[Attribute]:
    """Names that are just those of a published table have its types."""
    names = [normalise(column.name) for column in header]
    for known in (table.header for table in TABLES if table.columns.count(",") + 1 == len(names)):
        types = {normalise(column.name): column.type for column in known}
        if types.keys() == set(names):
            return [Attribute(column.name, type=types[normalise(column.name)]) for column in header]
    return header
