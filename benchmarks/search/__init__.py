"""Black-box search: the 2020 paper's experiment, and the default method beside its peers."""
