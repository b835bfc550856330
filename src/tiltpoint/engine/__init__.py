"""Look-up evaluation, the circuit and its passes, and the solver."""
