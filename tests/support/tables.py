"""Invented tables in the place of the domains' real ones, and where the real ones are if they are here."""

from pathlib import Path

import numpy as np
import pandas as pd

REAL_TABLES = Path(__file__).parents[3] / "shared" / "data"


def law_students(rows=400):
    """Passing follows from the LSAT score and from race, and the school's tier gives race away."""
    draw = np.random.default_rng(0)
    race = draw.choice(["white", "black", "asian"], rows, p=[0.5, 0.35, 0.15])
    lsat = draw.integers(20, 48, rows)
    columns = {
        "race": race,
        "sex": draw.choice(["female", "male"], rows),
        "age": draw.integers(21, 45, rows),
        "lsat": lsat,
        "ugpa": draw.uniform(2, 4, rows).round(1),
        "zfygpa": draw.normal(size=rows).round(2),
        "fam_inc": draw.integers(1, 6, rows),
        "fulltime": draw.choice(["yes", "no"], rows),
        "tier": draw.integers(1, 4, rows) + 2 * (race != "black"),
        "passed_bar": (lsat - 10 * (race == "black") + draw.normal(0, 2, rows) > 30).astype(int),
    }
    return pd.DataFrame(columns)


def customers(rows=300):
    """Charges rise with age and smoking, and are far noisier for men."""
    draw = np.random.default_rng(0)
    age, sex = draw.integers(18, 65, rows), draw.choice(["female", "male"], rows)
    smoker = draw.choice(["yes", "no"], rows, p=[0.2, 0.8])
    noise = draw.uniform(-1, 1, rows) * np.where(sex == "male", 2000, 200)
    columns = {
        "age": age,
        "sex": sex,
        "bmi": draw.uniform(18, 40, rows).round(1),
        "children": draw.integers(0, 4, rows),
        "smoker": smoker,
        "region": draw.choice(["northeast", "northwest", "southeast", "southwest"], rows),
        "charges": (250 * age + 9000 * (smoker == "yes") + noise).round(2),
    }
    return pd.DataFrame(columns)
