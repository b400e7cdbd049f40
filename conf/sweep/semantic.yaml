# @package _global_
# What each part of twin_semantic adds. The tree kernel, which doubles the time, is left out.
save_model: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: twin_semantic
      model.tree: none
      model.semantic.without: >-
        null, vectors, attention, structure, arguments, history, classes, detector, pronouns, far
