"""Evaluation, what DEXi's users ask of a model and its alternatives, and exact analyses that DEXi lacks."""
