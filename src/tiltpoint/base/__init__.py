"""What every job shares: errors, names, numbers, files and time."""
