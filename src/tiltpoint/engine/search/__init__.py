"""The plan search: branch and bound for many rows at once, with bounds from the circuit."""
