"""Chicken Foot in plain Python: the statement of the rules that the engine is held to."""
