# Links a noun phrase to the nearest verb of the same root, if the document has one.
defaults:
  - nearest_verb
  - _self_

kind: same_root
