"""Finding a card: a teacher proposes lines, and real play chooses among them."""
