"""Sampling the hidden tiles, and valuing moves by playing them out."""
