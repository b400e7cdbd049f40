# @package _global_
# What each part of twin_semantic adds. model.tree=none leaves out the tree kernel.
save_model: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: twin_semantic
      model.semantic.without: >-
        null, vectors, attention, structure, history, detector, mining, pronouns, far
