"""The public functions, which take names, frames and paths."""
