# @package _global_
# Table 8: the flat features and the Simple-Expansion tree.
defaults:
  - override /model: single

model:
  tree: simple
