"""Who sits where on which deal, playing deals on some back end, and summing them."""
