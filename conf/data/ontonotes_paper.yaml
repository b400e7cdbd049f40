# The paper's selection from OntoNotes: newswire and broadcast news, parsed automatically.
defaults:
  - conll2012
  - _self_

name: ontonotes_paper
parses: auto
sources: [nw/wsj, bn/abc, bn/cnn, bn/nbc, bn/pri, bn/voa]
