# NLTK's sample of the Sinica Treebank.
name: sinica
# null is sinica_treebank/ under $EVTORCH_DATA or the user's cache folder, or else NLTK's copy.
root: null
# For model=context_svm: this corpus is too small to do without contextual vectors.
encoder: google-bert/bert-base-chinese
