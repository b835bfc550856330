"""Searching a box whose rules are hidden. The methods ask and are told; they call nothing themselves."""
