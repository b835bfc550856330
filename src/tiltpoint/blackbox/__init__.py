"""Searching a function, an estimator or a program for the cheapest change."""
