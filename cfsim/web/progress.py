"""Progress over time, from the practice history."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import mean

from cfsim.advice.resemblance import levels_from
from cfsim.reports.scenes import Json
from cfsim.web.history import Attempt, History, PlayedGame
from cfsim.web.practising import due_keys

RECENT_GAMES = 10


def progress_in(history: History) -> Json:
    """The level and the habit are those of the last `RECENT_GAMES`, since players change."""
    games = sorted(history.games.values(), key=lambda game: game.time)
    windows = [games[max(end - RECENT_GAMES, 0) : end] for end in range(1, len(games) + 1)]
    days = groupby(history.attempts, lambda attempt: attempt.time.astimezone().date())
    return {
        "games": [
            {"game": window[-1].game, **_figures(window[-1:]), "soFar": _figures(window)["levels"]}
            for window in windows
        ],
        "recent": _figures(windows[-1]) | {"habit": _costliest_habit(windows[-1])}
        if games
        else None,
        "days": [{"day": day, **_day(list(attempts))} for day, attempts in days],
        "due": len(due_keys(history)),
    }


def _figures(games: Sequence[PlayedGame]) -> Json:
    choices = sum(game.evidence.choices for game in games)
    return {
        "games": len(games),
        "choices": choices,
        "lost": sum(game.points_lost for game in games) / choices,
        "levels": levels_from([game.evidence for game in games]),
    }


def _costliest_habit(games: Sequence[PlayedGame]) -> Json | None:
    times: Counter[str] = Counter()
    points: dict[str, float] = {}
    for game in games:
        for line, (count, cost) in game.habits.items():
            times[line] += count
            points[line] = points.get(line, 0.0) + cost
    if not points:
        return None
    line = max(points, key=points.__getitem__)
    return {"line": line, "times": times[line], "points": points[line]}


def _day(attempts: Sequence[Attempt]) -> Json:
    return {
        "tried": len(attempts),
        "right": sum(attempt.was_right for attempt in attempts),
        "lost": mean(attempt.points_lost for attempt in attempts),
    }
