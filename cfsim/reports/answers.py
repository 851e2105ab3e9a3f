"""The judge's answers as the web pages show them: hints, warnings, and why a move is best."""

import re
from collections.abc import Sequence

from cfsim.advice.advise import Advice
from cfsim.advice.causes import opponents_of
from cfsim.advice.judge import Judgement
from cfsim.advice.outcomes import Outcome
from cfsim.game.events import RoundRecord
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.notation.tiles import move_fields
from cfsim.reports.advice import AdviceReport, gap_text, warning
from cfsim.reports.grids import Grid
from cfsim.reports.mechanisms import opponent_words
from cfsim.reports.reasons import move_words, points_words
from cfsim.reports.scenes import ChosenEnds, Json, Onlooker


def hint_of(advice: Advice, names: Sequence[str]) -> Json:
    report = AdviceReport(advice)
    view = advice.view
    holdings = [
        Grid(
            grid.headers,
            [[_named(cell, view, names) for cell in row] for row in grid.rows],
            grid.title,
        )
        for grid in report.holdings()
    ]
    return {
        "move": move_fields(advice.moves[0]) if advice.moves else None,
        "text": _named(report.verdict(), view, names).splitlines(),
        "grids": list(map(grid_data, [*holdings, *report.details()[:1]])),
        "notes": [_named(note, view, names) for note in report.notes()],
    }


def warning_of(advice: Advice, move: Move, names: Sequence[str]) -> list[str]:
    return _named(warning(advice, move, short_cost), advice.view, names).splitlines()


def answer_of(
    judged: Judgement,
    other: Move,
    reason: str,
    continuations: Sequence[RoundRecord],
    names: Sequence[str],
    chosen: ChosenEnds | None = None,
) -> Json:
    """Rank a position's moves, and compare the best with one other."""
    view = judged.view
    # The continuations' hands are sampled, so there is nothing in them to hide.
    onlooker = Onlooker(view.rules, names, None)
    earlier = {index: end for index, end in (chosen or {}).items() if index < len(view.played)}
    lines = [
        {
            "label": move_words(move),
            "scene": onlooker.scene_from(len(view.events), round_, "A typical deal", earlier)
            | {"seat": view.seat},
        }
        for move, round_ in zip((judged.best, other), continuations, strict=False)
    ]
    return {
        "moves": ranking_of(judged),
        "reason": _named(reason, view, names),
        "lines": lines,
    }


def ranking_of(judged: Judgement) -> list[Json]:
    return [_ranked(judged, move) for move in judged.moves]


def short_cost(judged: Judgement, move: Move) -> str:
    """Say what a move gives up, without its interval."""
    cost = judged.cost(move, judged.goal).value
    if judged.goal is Outcome.WIN_CHANCE:
        return f"{100 * cost:.1f} percentage points of the chance of winning"
    return points_words(cost)


def grid_data(grid: Grid) -> Json:
    note = " ".join(grid.note.split())
    return {"title": grid.title, "headers": grid.headers, "rows": grid.rows, "note": note}


def _ranked(judged: Judgement, move: Move) -> Json:
    gap = judged.lead(judged.best, move, judged.goal)
    return move_fields(move) | {
        "label": move_words(move),
        "isRight": judged.is_close(move),
        "cost": short_cost(judged, move),
        "behind": "best" if move == judged.best else gap_text(gap, judged.goal),
    }


def _named(text: str, view: View, names: Sequence[str]) -> str:
    """Call the opponents by name. A view has no names, so reasons say where they sit."""
    by_place = {opponent_words(view, seat): names[seat] for seat in opponents_of(view)}
    places = re.compile("|".join(map(re.escape, by_place)), re.IGNORECASE)
    return places.sub(lambda place: by_place[place[0].lower()], text)
