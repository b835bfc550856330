"""One budget across many alternatives."""
