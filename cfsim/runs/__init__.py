"""Who sits where on which deal, spreading deals over workers, and the result with its files."""
