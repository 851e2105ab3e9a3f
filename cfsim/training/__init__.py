"""Making a player stronger."""
