"""Running code that may fail in any way, in worker processes that are watched from outside.

A worker's `monitor` keeps a `status` file that says whose code is running. Its `supervisor` reads
that file, and so knows whom to blame when the worker dies, stalls or grows.
"""
