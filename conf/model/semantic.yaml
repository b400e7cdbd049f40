# The twin model with contextual vectors. docs/method.md describes it.
defaults:
  - twin
  - _self_

C: 0.03
tol: 1.0e-3
# Candidates are the verbs of the anaphor's sentence and of this many before it.
window: 3
inner_folds: 3
# The detector draws this many other phrases per event, and then adds as many of the hardest.
others_per_event: 5.0
# Multiplies the detector's C for an event.
positive_weight: 4.0

semantic:
  # A name on the Hugging Face hub, or a folder.
  encoder: FacebookAI/roberta-base
  layer: 9
  # A noun's further candidates: verbs of its root, and this many whose vectors are most alike.
  related: 5
  # C for the SVM that tells event phrases from the rest.
  detector_C: 0.03
  # A part to leave out: vectors, attention, structure, history, detector, mining, pronouns or far.
  without: null
