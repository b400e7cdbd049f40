# @package _global_
# A SLURM job per run, on the CPU. Add hydra.launcher.partition=NAME and so on as needed.
defaults:
  - override /hydra/launcher: submitit_slurm

hydra:
  launcher:
    cpus_per_task: 2
    mem_gb: 8
    timeout_min: 60
    # A job that runs out of time is requeued, and carries on in its folder.
    max_num_timeout: 10
