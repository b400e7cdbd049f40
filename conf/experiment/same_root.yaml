# @package _global_
# Baseline: the nearest verb of the same root.
defaults:
  - override /model: same_root
