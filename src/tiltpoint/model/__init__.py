"""Attributes, scales, rules and alternatives, and reading them from tables and DEXi's files."""
