"""How a search chooses what to ask the box next."""
