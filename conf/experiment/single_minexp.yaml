# @package _global_
# Table 8: the flat features and the Min-Expansion tree.
defaults:
  - override /model: single

model:
  tree: min
