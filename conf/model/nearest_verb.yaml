# Links every noun phrase to its nearest verb. Of the settings, it reads only verbs_inside.
defaults:
  - twin
  - _self_

kind: nearest_verb
flat: none
tree: none
