"""What every strategy is: its parameters, how it plays, and how it is stored."""
