"""Playing deals: who sits where, on which back end, and on which cores."""
