"""Vector arithmetic for numba, with no dominoes in it.

Code written on `Lanes` runs once, while numba compiles, and emits one vector instruction for each
operation. So it cannot fail to vectorise, and Python's loops and classes in it cost nothing.
"""
