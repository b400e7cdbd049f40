# @package _global_
# Figure 2: the learning curve, for the twin model too.
save_model: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: single_minexp, twin_minexp
      train_share: 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0
