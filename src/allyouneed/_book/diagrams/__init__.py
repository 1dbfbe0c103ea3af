"""The longer drawings, kept out of the reader's way."""
