# @package _global_
# Beyond the paper: contextual vectors, and pronouns too. Needs the extra `semantic`.
defaults:
  - override /model: semantic

entities: predicted
extra: ${data.related}
