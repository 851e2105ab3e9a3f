"""Sending a back end to another process, which must show that it plays the same games there."""

import pickle

import numpy as np

from cfsim.arrays import Array
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.strategies.packing import packed

_unpacked: dict[bytes, Backend] = {}  # in a worker: the latest one, with its compiled policies


class NotPortableError(Exception):
    """A strategy cannot go to another process, or is not the same there."""


def portable(backend: Backend) -> bytes:
    """Pack a back end, with what shows whether its strategies play the same where it arrives."""
    if backend.match.users_code and backend.first_scores is None:
        backend.first_scores = _first_scores(backend)
    try:
        return packed((backend, backend.match.sources(), backend.first_scores))
    except Exception as error:  # it holds a lock, a file or the like
        raise NotPortableError(str(error)) from None


def play_portable(sent: bytes, deals: range, detail: Detail) -> Batch:
    if sent not in _unpacked:
        _unpacked.clear()
        _unpacked[sent] = _unpack(sent)
    return play_batch(_unpacked[sent], deals, detail)


def _unpack(sent: bytes) -> Backend:
    try:
        backend, sources, first_scores = pickle.loads(sent)
    except Exception as error:
        raise NotPortableError(f"{type(error).__name__}: {error}") from None
    assert isinstance(backend, Backend)
    if sources != backend.match.sources():
        raise NotPortableError("a value that it reads is different there")
    if first_scores is not None and not np.array_equal(first_scores, _first_scores(backend)):
        raise NotPortableError("it plays differently there")
    return backend


def _first_scores(backend: Backend) -> Array:
    return play_batch(backend, range(backend.deals_together), Detail.GAMES).scores
