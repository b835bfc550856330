"""Terminal tables, charts and reports."""
