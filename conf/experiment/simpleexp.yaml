# @package _global_
# Table 7: the Simple-Expansion tree alone.
defaults:
  - override /model: single

model:
  flat: none
  tree: simple
