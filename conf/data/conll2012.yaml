# Any corpus in the CoNLL-2012 form of OntoNotes.
defaults:
  - sample
  - _self_

name: conll2012
root: ???
# Which files to read: gold for *_gold_conll, or auto for *_auto_conll.
parses: gold
# Keep only the files under these folders. An empty list keeps all.
sources: []
