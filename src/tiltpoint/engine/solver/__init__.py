"""The same questions as integer programs, for where no circuit fits."""
