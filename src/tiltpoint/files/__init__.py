"""Models, tables, scenarios and logs on disk."""
