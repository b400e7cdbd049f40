# @package _global_
# A SLURM job with one GPU per run.
defaults:
  - slurm
  - _self_

memory_mb: 8192

trainer:
  accelerator: gpu

hydra:
  launcher:
    gpus_per_node: 1
    cpus_per_task: 4
    mem_gb: 16
