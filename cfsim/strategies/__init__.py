"""What a strategy is, the built-in ones, and how one is found by name."""
