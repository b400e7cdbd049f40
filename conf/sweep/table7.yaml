# @package _global_
# Table 7: each knowledge source alone.
save_model: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: flat, minexp, simpleexp, fullexp
