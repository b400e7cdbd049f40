# The Sinica corpus's word(TAG)[+nom] text: a file, or a folder of them.
name: sinica_corpus
root: ???
encoding: utf-8
