# Detects nominalised verbs with a linear SVM over a wider context and the verb's characters.
kind: context_svm
C: 0.05
# Multiplies C for a nominalised verb.
positive_weight: 2.0
tol: 0.01
