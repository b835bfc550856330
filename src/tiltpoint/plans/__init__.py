"""What would tip a DEX decision: ``reach``, the questions built on it, and their wording."""
