# @package _global_
# Twin candidates, with the flat features and the Min-Expansion tree.
defaults:
  - override /model: twin

model:
  tree: min
