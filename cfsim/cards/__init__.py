"""What to say about a move: lines that are both sentences and code, and cards made of them."""
