"""Sending a back end to another process, which must show that it plays the same games there."""

import pickle
import secrets
import threading

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import StrategyError
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, play_batch
from cfsim.strategies.users_code.observing import WaitsForAPerson, observing
from cfsim.strategies.users_code.packing import packed

_unpacked: dict[bytes, Backend] = {}  # in a worker: the latest one, with its compiled policies
_users_code = threading.Lock()  # a cluster's worker has threads, which share its modules


class NotPortableError(Exception):
    """A strategy cannot go to another process, or is not the same there."""


def portable(backend: Backend) -> bytes:
    """Pickle a back end, with the evidence needed to check that it plays the same elsewhere."""
    if backend.behaviour.waits_for_a_person:
        raise NotPortableError("it waits for a person")
    if backend.packed is None:
        match = backend.match
        is_comparable = match.users_code and not match.has_program
        first_scores = _first_scores(backend) if is_comparable else None
        parts = match.imported_parts(backend.behaviour.changing)
        try:
            # The token stops a worker from mistaking it for the back end of an earlier call.
            backend.packed = packed((backend, parts, first_scores, secrets.token_bytes()))
        except Exception as error:  # it holds a lock, a file or the like
            raise NotPortableError(str(error)) from None
    return backend.packed


def play_portable(sent: bytes, deals: range, detail: Detail) -> Batch:
    with _users_code:
        if sent not in _unpacked:
            _unpacked.clear()
            _unpacked[sent] = _unpack(sent)
        backend = _unpacked[sent]
        if backend.match.users_code_in(backend.ways, "python", "batch"):
            return _played_alone(backend, deals, detail)
    return play_batch(backend, deals, detail)


def _played_alone(backend: Backend, deals: range, detail: Detail) -> Batch:
    try:
        with observing(hides_output=False):
            return play_batch(backend, deals, detail)
    except WaitsForAPerson:
        raise NotPortableError("it waits for a person") from None


def _unpack(sent: bytes) -> Backend:
    try:
        backend, parts, first_scores, _ = pickle.loads(sent)
    except Exception as error:
        raise NotPortableError(f"{type(error).__name__}: {error}") from None
    assert isinstance(backend, Backend)
    for entrant in backend.match.entrants:
        if entrant.program and not entrant.program.has_its_files():
            raise NotPortableError(f"the files of {entrant.label} are different there")
    try:
        scores_here = None if first_scores is None else _first_scores(backend)
    except StrategyError as error:
        raise NotPortableError(str(error)) from None
    if not parts <= backend.match.parts():
        raise NotPortableError("a value that it reads is different there")
    if scores_here is not None and not np.array_equal(first_scores, scores_here):
        raise NotPortableError("it plays differently there")
    return backend


def _first_scores(backend: Backend) -> Array:
    try:
        with observing():
            return play_batch(backend, range(backend.deals_together), Detail.GAMES).scores
    except WaitsForAPerson:
        raise NotPortableError("it waits for a person") from None
