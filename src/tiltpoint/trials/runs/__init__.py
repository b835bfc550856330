"""Running commands on instances: to get a job list done in the least time, or to choose the best command."""

DEFAULT_LOG = "trials-run.jsonl"
MEASURES = ("time", "cpu", "memory", "printed", "written")
"""What runs can be judged by."""
