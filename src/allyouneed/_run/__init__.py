"""The plumbing of a training run, which no chapter exports."""
