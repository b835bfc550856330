"""The kinds of box, and the task of searching each. A box maps a list of alternatives to their outcomes."""
