"""The strategies that are known by name.

Stored runs know a file of parameters by its built-in's text, so that text must not change.
"""
