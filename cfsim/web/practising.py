"""The calls of the Practise screen."""

import random
from typing import Literal

import msgspec

from cfsim.advice.advise import Advice, judgement_of
from cfsim.game.openings import round_double
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.reports.answers import answer_of
from cfsim.reports.scenes import Json, Onlooker, choice_in
from cfsim.web import history as stored
from cfsim.web.adviser import Adviser
from cfsim.web.documents import Document
from cfsim.web.fresh_positions import fresh_position
from cfsim.web.history import Attempt, Exercise, History, StoredView
from cfsim.web.offers import Offers, TableChoice, Text, names_for
from cfsim.web.playing import Count, move_named
from cfsim.web.refusals import OutOfDateError
from cfsim.web.rule_form import title_in_words


class Next(msgspec.Struct):
    table: TableChoice
    """For a fresh position."""
    source: Literal["due", "fresh"] = "due"
    """If nothing is due, a fresh position is given anyway."""


class OfExercise(msgspec.Struct):
    key: Text


class Try(OfExercise):
    attempts: Count
    """How many there had been, so that a repeated request is not counted twice."""
    tile: Text
    on: Count | None = None


class Practising:
    def __init__(self, history: Document[History], offers: Offers, adviser: Adviser) -> None:
        self._history = history
        self._offers = offers
        self._adviser = adviser
        self._chooser = random.Random()

    def next(self, request: Next) -> Json:
        """Give the position to try. It stays the same until it is answered."""
        history = self._history.read()
        due = due_keys(history)
        if due and request.source == "due":
            key = due[0]
            exercise = history.exercises[key]
        else:
            rules = self._offers.rules(request.table.rules, request.table.players)
            key, exercise = self._adviser.run(self._fresh, rules, request.table.players)
        view = exercise.position.view()
        self._adviser.prepare(view.rules, view.players)
        onlooker = Onlooker(view.rules, _names(view), view.seat)
        double = round_double(view.rules, view.round, view.opening_doubles[-1])
        return {
            "key": key,
            "attempts": exercise.attempts,
            "game": exercise.game,
            "due": len(due),
            "rules": title_in_words(view.rules),
            "seating": onlooker.seating(),
            "totals": view.totals,
            "roundsLeft": view.rounds_left,
            "scene": onlooker.position_scene(view, f"{double} round"),
            "choice": choice_in(view),
        }

    def judge_ahead(self, request: OfExercise) -> None:
        """Judge a position while the player thinks, so that the answer is ready."""
        self._adviser.advice(_exercise(self._history.read(), request.key).position.view())

    def answer(self, request: Try) -> Json:
        view = _exercise(self._history.read(), request.key).position.view()
        move = move_named(view, request.tile, request.on)
        advice = self._adviser.advice(view)
        answer, attempt = self._adviser.run(_marked, advice, move)
        with self._history.editing() as history:
            exercise = _exercise(history, request.key)
            if exercise.attempts != request.attempts:
                raise _answered_already()
            history.attempts.append(attempt)
            if attempt.was_right and _is_untried_and_fresh(exercise):
                del history.exercises[request.key]
                return {"answer": answer, "comesBack": None}
            exercise.reschedule(was_right=attempt.was_right)
        return {"answer": answer, "comesBack": (exercise.due - attempt.time).total_seconds()}

    def _fresh(self, rules: Rules, players: int) -> tuple[str, Exercise]:
        for key, exercise in self._history.read().exercises.items():
            if _is_untried_and_fresh(exercise):
                view = exercise.position.view()
                if (view.rules, view.players) == (rules, players):
                    return key, exercise
        self._adviser.prepare(rules, players)
        position = StoredView.of(
            fresh_position(rules, players, self._adviser.advice, self._chooser)
        )
        with self._history.editing() as history:
            exercise = history.exercises.setdefault(position.key, Exercise(position, stored.now()))
        return position.key, exercise


def due_keys(history: History) -> list[str]:
    """List the positions that are due: first those that are coming back, then new mistakes."""
    due = {
        key: (not each.attempts, each.due)
        for key, each in history.exercises.items()
        if each.due <= stored.now() and not _is_untried_and_fresh(each)
    }
    return sorted(due, key=due.__getitem__)


def _is_untried_and_fresh(exercise: Exercise) -> bool:
    return exercise.game is None and not exercise.attempts


def _exercise(history: History, key: str) -> Exercise:
    if key not in history.exercises:
        raise _answered_already()
    return history.exercises[key]


def _answered_already() -> OutOfDateError:
    return OutOfDateError("That position was answered already, perhaps in another tab.")


def _names(view: View) -> list[str]:
    names = names_for(view.players)
    return [names[(seat - view.seat) % view.players] for seat in range(view.players)]


def _marked(advice: Advice, move: Move) -> tuple[Json, Attempt]:
    """Compare the best move with a wrong answer, or else with the best of the wrong moves."""
    judged = judgement_of(advice)
    assert judged is not None
    wrong = [each for each in judged.moves if not judged.is_close(each)]
    other = move if move in wrong else (wrong or judged.moves[1:])[0]
    reason = advice.why_not(other)
    continuations = [each.record for each in reason.continuations]
    answer = answer_of(judged, other, reason.text, continuations, _names(advice.view))
    return answer, Attempt(stored.now(), move not in wrong, judged.cost(move).value)
