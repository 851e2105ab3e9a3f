"""Running another program as a strategy: its process, its answers and its files."""
