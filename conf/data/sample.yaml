# 36 model-written, model-labelled news stories that come with the package.
name: sample
# A spaCy model whose trees and named entities replace the corpus's own.
parser: null
# Whether that model also finds the tokens and sentences, where the corpus has its text.
raw: false
# The corpora that twin_semantic also trains on.
related: []
