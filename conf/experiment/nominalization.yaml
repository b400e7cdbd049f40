# @package _global_
# Ma and Huang 2006: whether a Chinese verb is used as a noun. See docs/nominalization.md.
defaults:
  - override /model: classifier3
