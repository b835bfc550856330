"""Outside work: processes, executors, and the logs from which it resumes."""
