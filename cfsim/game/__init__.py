"""Chicken Foot in plain Python: the reference rules, which the fast engine is tested against."""
