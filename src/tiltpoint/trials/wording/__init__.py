"""Results as documents and charts, for the terminal, notebooks and the workbench alike."""
