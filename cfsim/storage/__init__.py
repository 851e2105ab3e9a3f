"""Results on disk. See docs/stored-results.md."""
