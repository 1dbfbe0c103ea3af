"""Sentence pairs: reading files, choosing columns, the audit, and packing."""
