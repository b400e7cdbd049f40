# @package _global_
# Table 7: the Min-Expansion tree alone.
defaults:
  - override /model: single

model:
  flat: none
  tree: min
