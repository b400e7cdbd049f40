# The single-candidate model of section 2.1.
defaults:
  - twin
  - _self_

kind: single
bias: true
