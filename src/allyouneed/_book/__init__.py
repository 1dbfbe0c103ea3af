"""What the chapters need but don't teach. Private: it may change at will."""
