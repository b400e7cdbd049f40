# @package _global_
# Baseline: the nearest verb.
defaults:
  - override /model: nearest_verb
