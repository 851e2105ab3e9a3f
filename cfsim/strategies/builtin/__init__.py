"""The strategies that are known by name. Stored runs replay them, so their play never changes."""
