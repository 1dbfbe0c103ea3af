"""Readers of corpus formats. `files` and `tables` are their interface."""
