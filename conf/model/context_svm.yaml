# Detects nominalised verbs with a linear SVM over a wider context and the verb's characters.
kind: context_svm
C: 0.03
# Multiplies C for a nominalised verb.
positive_weight: 3.0
tol: 0.1
# A transformer for contextual vectors, by name or folder, or null. data=sinica names one.
encoder: ${oc.select:data.encoder,null}
layer: 9
