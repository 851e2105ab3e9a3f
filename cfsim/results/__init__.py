"""What every result offers, and the result of a run with its statistics and frames."""
