# GUM with its annotators' own coreference, where a clause stands for its head verb.
defaults:
  - gum
  - _self_

name: gum_own
