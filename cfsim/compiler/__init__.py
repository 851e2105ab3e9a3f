"""From a Python function to a policy for the engine; and what a function depends on."""
