"""Evaluating alternatives: by look-up where all is known, and by weights where it is not."""
