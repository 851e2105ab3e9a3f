"""Finding the strategy that a name or a file stands for, and naming it in results."""
