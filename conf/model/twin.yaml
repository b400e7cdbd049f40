# The twin-candidate model of section 3.3. docs/method.md gives the reasons for these values.
kind: twin

# The flat kernel: linear, polynomial, rbf or none. The two settings below are for the middle two.
flat: linear
degree: 2
gamma: 1.0
# The expansion tree: min, simple, full or none.
tree: min
decay: 0.4

C: 1.0
# Multiplies C for an antecedent, or in the twin model for its match against "no antecedent".
positive_weight: 1.0
bias: false
# Tight enough that back ends and devices give the same links.
tol: 1.0e-6

# Training candidates are the verbs within this many sentences of the anaphor.
window: 5
# Whether a verb inside a noun phrase may be its antecedent.
verbs_inside: false
# Whether to learn "not an event", from this many other phrases per event anaphor.
null_candidate: true
others_per_event: 10.0
# The threshold is chosen by a cross-validation with this many folds inside the training set.
inner_folds: 5
