"""What every layer shares: errors, names, tables of cells and progress."""
