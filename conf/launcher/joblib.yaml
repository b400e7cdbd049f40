# @package _global_
# Parallel jobs on this machine, which divide its cores or its GPUs. Set trainer.jobs.
defaults:
  - override /hydra/launcher: joblib

trainer:
  jobs: 2

hydra:
  launcher:
    n_jobs: ${trainer.jobs}
    batch_size: 1
