# @package _global_
# Beyond the paper: contextual vectors, and pronouns too. Needs the extra `semantic`.
defaults:
  - override /model: semantic

entities: predicted
extra: ${data.related}
features:
  # The vectors know which nouns go with which verbs, and the few memorised pairs add noise.
  Fixed_Pair: false
