# @package _global_
# Table 8: the flat features with each tree.
save_model: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: flat, single_minexp, single_simpleexp, single_fullexp
