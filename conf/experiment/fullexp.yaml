# @package _global_
# Table 7: the Full-Expansion tree alone.
defaults:
  - override /model: single

model:
  flat: none
  tree: full
