"""Asking a program for moves. Each process of cfsim starts it once, when it is first needed."""

import atexit
import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import msgspec

from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.notation.requests import RoundHistory, request_of
from cfsim.strategies.programs.answers import move_in
from cfsim.strategies.programs.process import Process, Program

# To see whether a program repeats itself, its first requests are sent twice, and later one in 32.
_FIRST_ASKED_TWICE = 200
_LATER_STRIDE = 32


class Session:
    """A program's process, and what has been seen of its answers."""

    def __init__(self, program: Program) -> None:
        self.varies = False
        """Whether it has given two different answers for one position."""
        self._program = replace(program)  # a copy, since the session ends with the original
        self._process: Process | None = None
        self._lock = threading.Lock()
        self._requests = 0
        self._choices = 0

    def choose(self, view: View, history: RoundHistory) -> Move:
        request = {"id": 0, **request_of(view, history), "rules": _as_json(view.rules)}
        with self._lock:
            self._choices += 1
            is_checked = self._choices <= _FIRST_ASKED_TWICE or self._choices % _LATER_STRIDE == 0
            try:
                move = self._ask(request, view)
                if is_checked and not self.varies:
                    self.varies = self._ask(request, view) != move
            except BaseException:  # even after Ctrl-C, its next line would be the wrong answer
                self.stop()
                raise
        return move

    def _ask(self, request: dict[str, object], view: View) -> Move:
        if self._process is None or not self._process.is_usable:
            self._process = Process(self._program, self._stop_if_idle)
        self._requests += 1
        request["id"] = self._requests
        line = self._process.answer_to(msgspec.json.encode(request) + b"\n")
        return move_in(line, self._requests, view)

    def _stop_if_idle(self) -> None:
        with self._lock:
            self.stop()

    def stop(self) -> None:
        if self._process is not None:
            self._process.stop()


_sessions: dict[str, Session] = {}


def session_of(program: Program) -> Session:
    if program.token not in _sessions:
        _sessions.setdefault(program.token, Session(program))
    return _sessions[program.token]


def end_sessions(tokens: Iterable[str]) -> None:
    for token in list(tokens):
        if session := _sessions.pop(token, None):
            session.stop()


atexit.register(end_sessions, _sessions)


@lru_cache(maxsize=64)
def _as_json(rules: Rules) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(rules.to_dict()))
