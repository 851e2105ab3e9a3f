"""Compiles a Python function into a policy for the engine, and finds what it depends on.

The engine plays many games side by side, one in each *lane*. The compiler runs a function once,
on values that stand for every lane at once, and emits an instruction for each step. The terms are:

- A *mask* says in which lanes a condition is true. An element's *guard* is the mask of the
  lanes that have it.
- A *symbolic* value differs between lanes. Any other value is an ordinary Python object.
- A lane *faults* where Python might raise. Python then makes that one choice.
- A loop is either *unrolled*, or *real*: emitted once, and repeated at run time. A *pass* is one
  iteration of a real loop.
- A *refusal* gives up on the whole function, which then plays as Python.

Start with `flow.py` and `values.py`, which define these, and then `statements.py`.
"""
