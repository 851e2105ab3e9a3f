"""A game to step through, perhaps with its review: as data, as a saved page, and in a notebook."""

from collections.abc import Callable, Sequence

from cfsim.advice.grading import GradedMove
from cfsim.advice.review import Review, seat_review_of
from cfsim.advice.seat_review import SeatReview
from cfsim.advice.sheets import Sheet
from cfsim.game.record import Record
from cfsim.game.tiles import KEEP
from cfsim.notation.rule_files import rules_title
from cfsim.notation.tiles import move_fields
from cfsim.reports import narration
from cfsim.reports.answers import answer_of, grid_data, ranking_of, short_cost
from cfsim.reports.front_end import saved_page
from cfsim.reports.pages import page
from cfsim.reports.reasons import move_words
from cfsim.reports.review import ReviewReport, move_title
from cfsim.reports.scenes import ChosenEnds, Json, Onlooker, choice_in, score_rows

EndsByRound = Callable[[int], ChosenEnds]


def replay_page(
    record: Record, marked: Sequence[GradedMove] = (), *, numerals: bool = False, nearest: int = 0
) -> str:
    """Make the page of a game with every hand shown, and with the `marked` mistakes to try.

    The `nearest` seat is drawn at the bottom.
    """
    data = game_data(record, Onlooker(record.rules, record.names, None), marked)
    data["seating"]["seat"] = nearest
    return saved_page("Chicken Foot replay", data, numerals=numerals)


def replay_frame(record: Record) -> str:
    """Put a game's page in a frame, which keeps its scripts, styles and keys to itself."""
    summary = f"Totals: {narration.by_name(record.names, record.totals)}."
    return page("game_frame.html", game=replay_page(record), summary=summary)


def review_page(result: Review, *, all_hands: bool = False, numerals: bool = False) -> str:
    """Make the page of a reviewed game, with its value at each choice."""
    review = seat_review_of(result)
    onlooker = Onlooker(review.game.rules, review.game.names, None if all_hands else review.seat)
    return saved_page("Chicken Foot review", review_data(review, onlooker), numerals=numerals)


def review_data(review: SeatReview, onlooker: Onlooker, ends: EndsByRound = lambda _: {}) -> Json:
    game = review.game
    record = game.as_record() if isinstance(game, Sheet) else game
    data = game_data(record, onlooker, review.choices, ends)
    data["seating"]["seat"] = review.seat
    if isinstance(game, Sheet):  # its record's hidden tiles, and so its scores, are made up
        data |= {"scores": [], "outcome": ""}
        for scene, double in zip(data["scenes"], game.round_doubles, strict=True):
            scene |= {"title": f"{double} round", "ending": None}
    report = ReviewReport(Review(review))
    data["review"] = {
        "verdict": report.verdict(),
        "grids": list(map(grid_data, report.grids())),
        "values": _values(review, record),
        "split": review.split[:4],
    }
    return data


def game_data(
    record: Record,
    onlooker: Onlooker,
    moves: Sequence[GradedMove] = (),
    ends: EndsByRound = lambda _: {},
) -> Json:
    scenes = [onlooker.round_scene(record, k, ends(k)) for k in range(len(record.rounds))]
    mistakes = [
        _mistake(move, onlooker, scenes[move.round]["title"], ends(move.round))
        for move in moves
        if move.grade
    ]
    return {
        "seating": onlooker.seating(),
        "rules": rules_title(record.rules),
        "scenes": scenes,
        "scores": score_rows(record),
        "outcome": narration.outcome(record, onlooker.names),
        "choices": [_choice(move) for move in sorted(moves, key=_place)],
        "mistakes": sorted(mistakes, key=lambda each: (each["round"], each["step"])),
        "review": None,
    }


def _place(move: GradedMove) -> tuple[int, int]:
    """Give a move's round, and how many of that round's events have happened once it is made."""
    return move.round, len(move.judgement.view.events) + (move.played != KEEP)


def _choice(move: GradedMove) -> Json:
    judged = move.judgement
    if move.grade:
        remark = f"A {move.grade}, which cost {short_cost(judged, move.played)}."
    elif move.played == judged.best:
        remark = "The best move."
    else:
        remark = "As good as the best." if judged.is_close(move.played) else "Nearly the best."
    return {
        "round": move.round,
        "after": _place(move)[1],
        "title": move_title(move),
        "played": move_words(move.played),
        "remark": remark,
        "moves": [] if move.grade else ranking_of(judged),
    }


def _mistake(move: GradedMove, onlooker: Onlooker, title: str, chosen: ChosenEnds) -> Json:
    judged = move.judgement
    view = judged.view
    answer = answer_of(judged, move.played, move.reason, move.continuations, onlooker.names, chosen)
    return {
        "round": move.round,
        "step": len(view.events),
        "title": move_title(move),
        "grade": move.grade,
        "played": move_fields(move.played) | {"label": move_words(move.played)},
        "cost": short_cost(judged, move.played),
        "scene": onlooker.position_scene(view, title, chosen),
        "choice": choice_in(view, chosen),
        "answer": answer,
    }


def _values(review: SeatReview, record: Record) -> list[tuple[int, int, float]]:
    """List the game's expected margin: with the round, and how many of its events have happened."""
    values = []
    so_far = 0.0
    for number, round_ in enumerate(review.rounds):
        for move in round_.moves:
            judged = move.judgement
            step = len(judged.view.events)
            if move.grade:
                values.append((number, step, so_far + judged.figure(judged.best).value))
            values.append((*_place(move), so_far + judged.figure(move.played).value))
        so_far += round_.split.margin
        values.append((number, len(record.rounds[number].events), so_far))
    return [(number, step, round(value, 1)) for number, step, value in values]
