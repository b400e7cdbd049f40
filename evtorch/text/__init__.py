"""Parses and contextual vectors for a document. spaCy and transformers load on first use."""
