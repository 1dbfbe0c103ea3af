"""Plumbing that teaches nothing about the Transformer, written directly."""
