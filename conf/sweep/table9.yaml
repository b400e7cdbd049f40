# @package _global_
# Table 9: single against twin candidates, with the twin model's other trees and the rules.
save_model: false

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: single_minexp, twin_minexp, twin_simpleexp, twin_fullexp, nearest_verb, same_root
