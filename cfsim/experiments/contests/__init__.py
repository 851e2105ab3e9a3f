"""Contests: tournaments of a folder's files, in which one that fails is withdrawn.

No entrant's code runs in the caller's process. The `referee` knows entrants only by their names
and files, and sends the jobs in `in_worker` to supervised processes.
"""
