# The listed sentences of ECB+, in folds by topic. Files that the folder lacks are downloaded.
defaults:
  - sample
  - _self_

name: ecbplus
# null is ecbplus/ under $EVTORCH_DATA, or under the user's cache folder.
root: null
url: https://raw.githubusercontent.com/cltl/EventStoryLine/715932bdd4d6c9fbf9b5a248006ab216502eecc3/ECB+_LREC2014
parser: en_core_web_md
related: [gum]
