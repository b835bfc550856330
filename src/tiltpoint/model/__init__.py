"""Attributes, scales, rules and alternatives. Immutable, with no I/O."""
