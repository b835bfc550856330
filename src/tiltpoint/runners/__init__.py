"""Outside work: executors, processes and resuming."""
