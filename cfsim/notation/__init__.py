"""The game as people write it: tiles, rules, positions, records and scoresheets."""
