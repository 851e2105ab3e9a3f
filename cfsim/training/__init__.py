"""Tuning a strategy's parameters, and training a network."""
