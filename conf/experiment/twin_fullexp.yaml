# @package _global_
# Twin candidates, with the flat features and the Full-Expansion tree.
defaults:
  - override /model: twin

model:
  tree: full
