# @package _global_
# Twin candidates, with the flat features and the Simple-Expansion tree.
defaults:
  - override /model: twin

model:
  tree: simple
