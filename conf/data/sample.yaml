# 36 model-written, model-labelled news stories that come with the package.
name: sample
