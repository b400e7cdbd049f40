"""Event links in the user's own text: the pipeline, its inputs and its outputs."""
