"""Checking a model against observations, and fitting it to them."""
