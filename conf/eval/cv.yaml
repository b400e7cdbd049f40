# Cross-validation over the train and development sets.
name: cv
folds: 10
# One fold to run, from 0. null runs them all.
fold: null
