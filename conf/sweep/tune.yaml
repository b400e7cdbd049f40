# @package _global_
# Optuna search. It maximises F on documents held out inside fold 0's training set.
defaults:
  - override /hydra/sweeper: optuna

save_model: false

eval:
  fold: 0

hydra:
  mode: MULTIRUN
  sweep:
    dir: multirun/${data.name}-tune
  sweeper:
    direction: maximize
    n_trials: 20
    n_jobs: ${trainer.jobs}
    sampler:
      seed: ${seed}
    params:
      model.C: tag(log, interval(0.03, 10))
      model.positive_weight: tag(log, interval(1, 30))
      model.decay: interval(0.1, 0.9)
