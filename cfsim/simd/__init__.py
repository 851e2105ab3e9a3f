"""Vector arithmetic and machine code, with no dominoes in it.

Code written on `Lanes` runs once, while it is compiled, and emits one vector instruction for each
operation. So it cannot fail to vectorise, and Python's loops and classes in it cost nothing.
"""
