"""Documents, which say a result once, and their renderers: the terminal, HTML and notebooks."""
