"""Evaluation and DEXi's analyses, timed beside DEXiPy."""
