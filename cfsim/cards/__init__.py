"""Cards of advice. Each line of a card is both an English sentence and code that rates moves."""
