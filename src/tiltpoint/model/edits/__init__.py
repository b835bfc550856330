"""Edits. Each is a method of ``Model`` that changes a ``Draft`` of it, and returns the new model."""
