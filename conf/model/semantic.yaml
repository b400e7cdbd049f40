# The twin model with contextual vectors. docs/semantic.md describes it.
defaults:
  - twin
  - _self_

C: 0.05
tol: 1.0e-3
# Candidates are the verbs of the anaphor's sentence and of this many before it.
window: 3
inner_folds: 3

semantic:
  # A name on the Hugging Face hub, or a folder.
  encoder: FacebookAI/roberta-base
  layer: 9
  # A noun's further candidates: verbs of its root, and this many whose vectors are most alike.
  related: 5
  # The SVM that tells event phrases from the rest.
  detector_C: 0.1
  event_weight: 2.0
  # A part to leave out: vectors, attention, structure, arguments, history, classes, detector,
  # pronouns or far.
  without: null
