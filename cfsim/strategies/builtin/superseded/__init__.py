"""Players that better ones have replaced. Only the catalogue imports them."""
