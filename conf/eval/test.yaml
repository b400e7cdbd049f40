# Train on the train and development sets, and score the test sets.
name: test
