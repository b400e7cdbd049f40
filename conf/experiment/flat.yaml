# @package _global_
# Tables 6 to 8: the flat features alone.
defaults:
  - override /model: single

model:
  tree: none
