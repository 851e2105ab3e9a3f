"""A value network in whole numbers: what it is told, its weights, and its play on the engine."""
