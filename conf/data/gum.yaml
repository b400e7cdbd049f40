# GUM 11.1.0 with OntoGUM's coreference. Files that the folder lacks are downloaded.
defaults:
  - sample
  - _self_

name: gum
# null is gum/ under $EVTORCH_DATA, or under the user's cache folder.
root: null
url: https://raw.githubusercontent.com/amir-zeldes/gum/72ce5ac14978a324c2fd18d49484e65292cbe316
related: [ecbplus]
