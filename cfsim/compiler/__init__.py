"""From a Python function to a policy for the engine; and what a function depends on.

The engine plays many games side by side, one in each *lane*. The compiler runs a function once,
on values that stand for every lane at once, and emits an instruction for each step. Its words:

- A *mask* says in which lanes something is so. An element's *guard* is the mask of the lanes that
  have it.
- A *symbolic* value differs between lanes. Any other value is an ordinary Python object.
- A lane *faults* where Python might raise. Python then makes that one choice.
- A *refusal* gives up on the whole function, which then plays as Python.

Start with `flow.py` and `values.py`, which define these, and then `statements.py`.
"""
