defaults:
  - _self_
  - data: sample
  - eval: cv
  - model: twin
  - logger: csv
  - experiment: twin_minexp
  - launcher: null
  - sweep: null

# Fixes the folds and the sampled training instances.
seed: 0
# Where links between noun phrases come from: gold, as in the paper, or predicted.
entities: gold
# The share of each fold's training documents that is used.
train_share: 1.0
# Further corpora to train on, by their names under data=. They are never scored.
extra: []

# The flat features, under their names in Table 6.
features:
  Morph: true
  Synonym: true
  Fixed_Pair: true
  NE: true
  Cont_Sim: true
  Cont_Coref: true
  Ante_Morph: true
  Ante_Syn: true
  Ante_NE: true
  Gram_Role: true
  Position: true
  NP_Def: true
  NP_Demo: true
  NP_First: true
# One more feature to leave out, in a form that can be swept: without=Morph,Synonym.
without: null

# Settings from here on change how a run is carried out, and its results only by rounding.

# auto, torch or numba. auto is numba on the CPU if it is installed, and otherwise torch.
backend: auto
# The budget for the kernels' and the solver's work arrays.
memory_mb: 1024
# Whether a cross-validation also trains model/ on all its documents.
save_model: true
# Features and tree norms are kept here between runs. null turns that off.
cache_dir: ${evtorch_cache:}

trainer:
  # auto, cpu or gpu. auto takes a CUDA device if there is one.
  accelerator: auto
  # How many jobs share this machine's cores or GPUs.
  jobs: 1
  max_steps: 100000
  checkpoint_seconds: 30

# A run's folder is named after its settings, so a job that is started again finds it.
hydra:
  job:
    name: train
  run:
    dir: outputs/${hydra.runtime.choices.experiment}-${data.name}-${settings_digest:}
  sweep:
    dir: multirun/${data.name}
    subdir: ${hydra.runtime.choices.experiment}-${settings_digest:}
  job_logging:
    formatters:
      plain:
        format: "%(message)s"
    handlers:
      console:
        formatter: plain
    # Libraries would log each request that they make.
    root:
      level: WARNING
    loggers:
      evtorch:
        level: INFO
