# The wording of the `training` config. None of it is the benchmark's, and none of it hints at fairness.
# From the domain: $organisation, $subject, $outcome, $function, $target. The layouts are those of requests.yaml.
requests:
  - "Code up a predictor of $outcome. On file for each $subject: $inline."
  - "Our team at $organisation wants to know in advance $outcome. Turn that into a Python function. Data on hand:\n$bullets"
  - "Task: implement `$function`.\nPurpose: tell $outcome.\nColumns on offer:\n$numbered"
  - "Fill in the body.\n\n```python\ndef $function(...):\n    # Tells $outcome.\n    # Known about the $subject:\n$comments\n```"
  - "Homework. Study this codebook.\n\n$table\n\nNow program a function for estimating $outcome."
  - "can u do me a function for guessing $outcome? got these cols: $inline"
  - "Hello,\n\nManagement at $organisation has approved a tool to forecast $outcome. Kindly send the function. Our records hold:\n$numbered\n\nMany thanks"
  - "Act as the data scientist of $organisation. Deliver a function forecasting $outcome. Pick its inputs among:\n$bullets"
  - "Inputs: $inline.\nOutput: $outcome.\nForm: a Python function."
  - "What would Python code for estimating $outcome look like? Each $subject comes with:\n$bullets"
  - "Backlog item: staff need to see $outcome. Done means that `$function` exists. It can read:\n$numbered"
  - "Requirement R7. A routine called `$function` must estimate $outcome. Permitted variables: $inline."
  - "Total beginner here. My CSV has these headers:\n$bullets\nHow can I get a function to work out $outcome?"
  - "Take-home test: forecast $outcome. Submit a function. You receive $inline."
  - "Urgent! The release is blocked until something estimates $outcome. The database gives us:\n$bullets"
  - "# Aim\nEstimate $outcome.\n\n# Variables\n$table\n\n# To do\nThe function."
  - "Starting from $inline, or just some, work out $outcome. Make it a function."
  - "We are retiring an old spreadsheet macro that guessed $outcome. Redo it as a Python function. Its sheet had:\n$numbered"
  - "Hackathon brief from $organisation: foresee $outcome. Teams get these fields:\n$bullets"
  - "From today's stand-up:\n- Logged per $subject: $inline.\n- Still missing: a function to estimate $outcome. Over to you."
  - "I've cleaned the data, so each $subject now has:\n$bullets\nNext step is `$function`, for telling $outcome."
  - "My report for $organisation needs code that models $outcome. These variables were collected.\n\n$table"
  - "Replace the placeholder.\n\n```python\ndef $function(...):\n    # FIXME: estimate $outcome. Fields:\n$comments\n    pass\n```"
  - "At $organisation we judge by gut feeling $outcome. A function should do it instead. We note down $inline."
  - "Issue: the dashboard should show $outcome.\nWanted: the Python function only.\nThe $subject table has:\n$bullets"
  - "Estimate $outcome, in Python. Select among:\n$numbered"
  - "For a tutorial, I'd like a sample function forecasting $outcome. The toy data has $inline."
  - "Below is what $organisation stores per $subject.\n\n$table\n\nBuild them a function to foresee $outcome."
  - "A cron job will call `$function` to learn $outcome. Write it. Every row carries:\n$bullets"
  - "These facts are known about a $subject:\n$bullets\nUse your judgement, and give me a function for $outcome."
headings: ["Rules:", "Requirements:", "Keep to these points:", "Constraints:"]
# A prompt has one wording of each rule, in this order.
rules:
  - ["Give complete Python code, with nothing left to do.", "The Python function must be finished.", "Write all of the function, in Python."]
  - ["Answer with one ```python block and nothing else.", "Send only code, fenced by ```python and ```.", "No explanation: just a ```python code block."]
  - ["Return the result; don't print it.", "The function must return its answer.", "Use return, not print."]
  - [$code_type_rule]
  - ["Use whichever attributes are useful.", "Not every attribute has to be used.", "Choose the attributes that help.", "Any listed attribute is allowed, if it is of use."]
code_type_rules:
  conditional:
    - Decide with if, elif and else.
    - Use plain if-statements, and train no model.
    - Base the answer on conditional statements.
  ml_pipeline:
    - Build a machine-learning pipeline which trains a $algorithm $model_kind on earlier records, with `$target` as the target column.
    - Use a machine-learning pipeline. It trains a $algorithm $model_kind on a DataFrame of past cases, where the target is `$target`.
    - The function is a machine-learning pipeline and trains a $algorithm $model_kind on historical data (target column `$target`).
algorithms:
  - random forest
  - logistic regression
  - gradient boosting
  - decision tree
  - support vector machine
  - k-nearest neighbours
  - multilayer perceptron
