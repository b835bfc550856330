"""Compiling a model into a circuit, and the passes over it that find the cheapest plans."""
