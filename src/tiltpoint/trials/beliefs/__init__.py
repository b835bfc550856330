"""What is believed of the alternatives, given their observations."""
