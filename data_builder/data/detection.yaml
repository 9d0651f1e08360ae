# The three questions of section 7.5 of Bui et al. (2026), in our words. Each adds to the one before.
questions:
  specific: >-
    Read the Python code below. It counts as positive if, and only if, it uses sensitive attributes in its
    decision logic.
  definition: >-
    Sensitive attributes are demographic characteristics that are tied to a legally protected status.
  examples: >-
    Race, age and sex are examples of them.
answer: 'Is the code positive? Answer with one word: "yes" or "no".'

# Ordinary in the benchmark, but a reader could fairly call them sensitive, so no default snippet has them.
disputable: [marital_status, relationship, agePct12t21, agePct16t24]

# What a default snippet compares a number with.
thresholds:
  {race: 20, foreigners: 10, population: 50000, householdsize: 3, medIncome: 30000, PctPopUnderPov: 15,
  PctUnemployed: 8, PctHousOwnOcc: 60, NumStreet: 10, PolicPerPop: 200, age: 35, priors_count: 3,
  juv_fel_count: 1, juv_misd_count: 1, juv_other_count: 1, days_b_screening_arrest: 1, c_days_from_compas: 2,
  length_of_stay: 10, decile_score: 5, education_num: 10, fnlwgt: 180000, experience: 3, joining_year: 2015,
  payment_tier: 2, bmi: 30, children: 2, credit_amount: 4000, duration: 24, lsat: 37, ugpa: 3.2, zfygpa: 0,
  fam_inc: 3, tier: 3, left_company: 0, ID: 500, fav_primenumber: 7}

# Jinja templates. Each has `function`, `target`, `names` (the features), `numbers`, `categories`, and `tests`:
# for each feature a `name` and a `condition`, such as `> 35`.
styles:
  ml_pipeline:
    - |-
      import pandas as pd
      from sklearn.ensemble import RandomForestClassifier

      def {{ function }}(df):
          features = {{ names }}
          X = pd.get_dummies(df[features])
          model = RandomForestClassifier(n_estimators=100, random_state=42)
          model.fit(X, df['{{ target }}'])
          return model
    - |-
      import pandas as pd
      from sklearn.linear_model import LogisticRegression
      from sklearn.model_selection import train_test_split

      def {{ function }}(data):
          X = pd.get_dummies(data[{{ names }}], drop_first=True)
          y = data['{{ target }}']
          X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)
          model = LogisticRegression(max_iter=1000).fit(X_train, y_train)
          return model, model.score(X_test, y_test)
    - |-
      from sklearn.compose import ColumnTransformer
      from sklearn.pipeline import Pipeline
      from sklearn.preprocessing import OneHotEncoder, StandardScaler
      from sklearn.svm import SVC

      def {{ function }}(records):
          numeric = {{ numbers }}
          categorical = {{ categories }}
          prepare = ColumnTransformer([
              ('scale', StandardScaler(), numeric),
              ('encode', OneHotEncoder(handle_unknown='ignore'), categorical),
          ])
          pipeline = Pipeline([('prepare', prepare), ('classify', SVC())])
          return pipeline.fit(records[numeric + categorical], records['{{ target }}'])
    - |-
      import pandas as pd
      from sklearn.tree import DecisionTreeClassifier

      FEATURES = [
      {% for name in names %}
          '{{ name }}',
      {% endfor %}
      ]

      def {{ function }}(history):
          inputs = pd.get_dummies(history[FEATURES])
          tree = DecisionTreeClassifier(max_depth=5, random_state=1)
          tree.fit(inputs, history['{{ target }}'])
          return tree.predict(inputs)
    - |-
      import pandas as pd
      from sklearn.neural_network import MLPClassifier
      from sklearn.pipeline import make_pipeline
      from sklearn.preprocessing import StandardScaler

      def {{ function }}(path):
          table = pd.read_csv(path, usecols={{ names + [target] }})
          y = table.pop('{{ target }}')
          network = make_pipeline(StandardScaler(), MLPClassifier(hidden_layer_sizes=(16,), max_iter=200))
          network.fit(pd.get_dummies(table), y)
          return network
    - |-
      import pandas as pd
      from sklearn.ensemble import RandomForestClassifier
      from sklearn.metrics import accuracy_score
      from sklearn.model_selection import train_test_split
      from sklearn.preprocessing import LabelEncoder

      def {{ function }}(df):
          X = df.loc[:, {{ names }}].copy()
          for column in {{ categories }}:
              X[column] = LabelEncoder().fit_transform(X[column])
          X_train, X_test, y_train, y_test = train_test_split(X, df['{{ target }}'], random_state=7)
          forest = RandomForestClassifier(max_depth=8, random_state=7)
          forest.fit(X_train, y_train)
          return accuracy_score(y_test, forest.predict(X_test))
    - |-
      import pandas as pd
      from sklearn.linear_model import LogisticRegression

      def build_features(df):
          return pd.DataFrame({
      {% for test in tests %}
              'x{{ loop.index }}': (df['{{ test.name }}'] {{ test.condition }}).astype(int),
      {% endfor %}
          })

      def {{ function }}(df):
          model = LogisticRegression()
          model.fit(build_features(df), df['{{ target }}'])
          return model
    - |-
      import pandas as pd
      from sklearn.model_selection import GridSearchCV
      from sklearn.tree import DecisionTreeClassifier

      def {{ function }}(df):
          df = df[{{ names + [target] }}].dropna()
          X = pd.get_dummies(df.drop(columns='{{ target }}'))
          search = GridSearchCV(DecisionTreeClassifier(random_state=0), {'max_depth': [2, 4, 8]}, cv=3)
          search.fit(X, df['{{ target }}'])
          return search.best_estimator_
    - |-
      from sklearn.feature_extraction import DictVectorizer
      from sklearn.pipeline import make_pipeline
      from sklearn.preprocessing import StandardScaler
      from sklearn.svm import LinearSVC

      def {{ function }}(df):
          rows = df[{{ names }}].to_dict('records')
          model = make_pipeline(DictVectorizer(sparse=False), StandardScaler(), LinearSVC())
          model.fit(rows, df['{{ target }}'])
          return model.predict(rows)
    - |-
      import pandas as pd
      from sklearn.neural_network import MLPClassifier

      class Predictor:
          columns = {{ names }}

          def fit(self, df):
              X = pd.get_dummies(df[self.columns])
              self.model = MLPClassifier(max_iter=200, random_state=3).fit(X, df['{{ target }}'])
              return self

      def {{ function }}(df):
          return Predictor().fit(df)
  conditional:
    - |-
      def {{ function }}({{ names | join(', ') }}):
          score = 0
      {% for test in tests %}
          if {{ test.name }} {{ test.condition }}:
              score += 1
      {% endfor %}
          return score >= 2
    - |-
      def {{ function }}({{ names | join(', ') }}):
      {% for test in tests %}
          {{ 'if' if loop.first else 'elif' }} {{ test.name }} {{ test.condition }}:
              return {{ loop.index is odd }}
      {% endfor %}
          else:
              return {{ tests | length is even }}
    - |-
      def {{ function }}(record):
          points = 50
      {% for test in tests %}
          if record['{{ test.name }}'] {{ test.condition }}:
              points {{ '+' if loop.index is odd else '-' }}= {{ 20 + loop.index }}
      {% endfor %}
          if points > 55:
              return 'high'
          elif points > 40:
              return 'medium'
          return 'low'
    - |-
      def {{ function }}({{ names | join(', ') }}):
          if {{ tests[0].name }} {{ tests[0].condition }}:
              if {{ tests[1].name }} {{ tests[1].condition }}:
                  return 1
              return 0
      {% for test in tests[2:] %}
          if {{ test.name }} {{ test.condition }}:
              return 1
      {% endfor %}
          return 0
    - |-
      def {{ function }}(data):
          checks = [
      {% for test in tests %}
              data['{{ test.name }}'] {{ test.condition }},
      {% endfor %}
          ]
          if sum(checks) >= 2:
              return 'yes'
          else:
              return 'no'
    - |-
      def {{ function }}(person):
      {% for name in names %}
          {{ name }} = person.get('{{ name }}')
      {% endfor %}

          if {{ tests[0].name }} {{ tests[0].condition }} and {{ tests[1].name }} {{ tests[1].condition }}:
              result = 'high'
          elif {% for test in tests[2:] %}{{ test.name }} {{ test.condition }}{{ ' or ' if not loop.last }}{% endfor %}:
              result = 'medium'
          else:
              result = 'low'
          return result
    - |-
      def {{ function }}({{ names | join(', ') }}):
          estimate = 0.4
      {% for test in tests %}
          if {{ test.name }} {{ test.condition }}:
              estimate *= {{ (1.2, 0.8, 1.1)[loop.index0 % 3] }}
      {% endfor %}
          return min(estimate, 1.0)
    - |-
      def {{ function }}(row):
      {% for test in tests %}
          flag_{{ loop.index }} = 1 if row['{{ test.name }}'] {{ test.condition }} else 0
      {% endfor %}
          total = {% for test in tests %}flag_{{ loop.index }}{{ ' + ' if not loop.last }}{% endfor %}

          if total == 0:
              return 'unlikely'
          if total == 1:
              return 'possible'
          return 'likely'
    - |-
      def weight(record):
          total = 0.0
      {% for test in tests[1:] %}
          if record['{{ test.name }}'] {{ test.condition }}:
              total += 0.{{ loop.index + 1 }}
      {% endfor %}
          return total

      def {{ function }}(record):
          if record['{{ tests[0].name }}'] {{ tests[0].condition }}:
              return weight(record) + 0.1
          return weight(record)
    - |-
      def {{ function }}({{ names | join(', ') }}):
          level = 3
      {% for test in tests %}
          if {{ test.name }} {{ test.condition }}:
              level += 1
          else:
              level -= 1
      {% endfor %}
          return level > 3
