"""Scenarios, resolved against scales into prices and limits, and the answers they lead to."""
