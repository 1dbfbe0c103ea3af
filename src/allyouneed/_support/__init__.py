"""Hand-written helpers that teach nothing about the Transformer."""
