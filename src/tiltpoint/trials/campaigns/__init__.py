"""Trials bought one after another."""
