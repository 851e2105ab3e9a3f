"""A value network in integer arithmetic: its inputs, its weights, and its play on the engine."""
