"""Trials bought all at once."""
