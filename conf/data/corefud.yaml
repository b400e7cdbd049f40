# An English corpus in the CorefUD form, where a clause stands for its head verb.
defaults:
  - sample
  - _self_

name: corefud
root: ???
parser: en_core_web_md
