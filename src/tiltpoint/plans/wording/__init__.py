"""What is said of plans, once: phrases, the documents made of them, charts, columns and JSON records."""
