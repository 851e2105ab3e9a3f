"""One self-contained HTML page that steps through a game."""

from collections.abc import Sequence

from cfsim.advice.grading import GradedMove
from cfsim.advice.outcomes import Outcome
from cfsim.advice.review import Review, seat_review_of
from cfsim.advice.seat_review import SeatReview
from cfsim.advice.sheets import Sheet
from cfsim.game.record import Record
from cfsim.notation.rule_files import rules_title
from cfsim.reports import dominoes, narration
from cfsim.reports.arranging import arrange
from cfsim.reports.pages import page
from cfsim.reports.reasons import move_words
from cfsim.reports.review import ReviewReport, move_title, remark

_ALTERNATIVES = 4


def replay_page(
    record: Record, marked: Sequence[GradedMove] = (), *, numerals: bool = False
) -> str:
    """Make the page of a game with every hand shown, which pauses before the `marked` mistakes."""
    return _page(record, marked, None, None, numerals=numerals)


def review_page(result: Review, *, all_hands: bool = False, numerals: bool = False) -> str:
    """Make the page of a reviewed game, with its value at each choice."""
    review = seat_review_of(result)
    game = review.game
    record = game.as_record() if isinstance(game, Sheet) else game
    moves = [move for each in review.rounds for move in each.moves]
    return _page(record, moves, None if all_hands else review.seat, review, numerals=numerals)


def _page(
    record: Record,
    moves: Sequence[GradedMove],
    seat: int | None,
    review: SeatReview | None,
    *,
    numerals: bool,
) -> str:
    """Make the page. What `seat` could not see is left out of the file, and not just hidden."""
    is_sheet = review is not None and isinstance(review.game, Sheet)
    tables = []
    steps: list[dict[str, object]] = []
    margin_so_far = 0.0
    rounds = zip(record.rounds, narration.steps_by_round(record), strict=True)
    for number, (round_, moments) in enumerate(rounds):
        tiles = arrange(round_.events, record.rules)
        box = " ".join(f"{value:.2f}" for value in dominoes.bounds(tiles))
        tables.append((box, dominoes.table_layers(tiles)))
        its_moves = [move for move in moves if move.round == number]
        its_steps = _steps(moments, its_moves, record.names, seat, margin_so_far)
        steps += [step | {"round": number} for step in its_steps]
        ending = narration.ending(round_, record.names)
        steps[-1]["ending"] = "The sheet has no more of it." if is_sheet else ending
        if review:
            margin_so_far += review.rounds[number].split.margin
            steps[-1]["value"] = round(margin_so_far, 1)
    steps[-1]["ending"] = f"{steps[-1]['ending']} {narration.outcome(record)}".rstrip()
    doubles = (review.game if review else record).round_doubles
    game = {
        "names": record.names,
        "rules": rules_title(record.rules),
        "rounds": list(map(narration.round_title, doubles)),
        "scores": None if is_sheet else [round_.scores for round_ in record.rounds],
        "steps": steps,
    }
    return page(
        "replay.html",
        definitions=dominoes.definitions(record.rules.set),
        tables=tables,
        game=game,
        review=review and ReviewReport(Review(review)),
        numerals=numerals,
    )


def _steps(
    moments: Sequence[narration.Moment],
    moves: Sequence[GradedMove],
    names: list[str],
    seat: int | None,
    margin_so_far: float,
) -> list[dict[str, object]]:
    """Give a round's steps: one for each event, and a pause before each mistake."""
    move_before_event = {len(move.judgement.view.events): move for move in moves}
    steps: list[dict[str, object]] = []
    laid = 0
    for index, moment in enumerate(moments):
        move = move_before_event.get(index)
        if move and move.grade:
            best = move.judgement.figure(move.judgement.best).value
            pause = _before_mistake(move, names) | {"value": round(margin_so_far + best, 1)}
            steps.append(steps[-1] | pause)
        if moment.event.action == "play":
            laid += 1
        steps.append(_step(moment, names, seat) | {"laid": laid})
        if move:
            steps[-1]["value"] = round(margin_so_far + move.judgement.figure(move.played).value, 1)
    return steps


def _step(step: narration.Moment, names: list[str], seat: int | None) -> dict[str, object]:
    number = f"Move {step.move}: " if step.move else ""
    event = step.event if seat is None else step.event.seen_by(seat)
    holdings = enumerate([*step.hands, step.yard])
    return {
        "seat": event.seat,
        "text": number + narration.event_text(event, names),
        "table": step.table if step.board.playable else "",
        "holdings": [
            list(map(str, tiles)) if seat in (None, k) else len(tiles) for k, tiles in holdings
        ],
    }


def _before_mistake(move: GradedMove, names: list[str]) -> dict[str, object]:
    """Give what the page shows when it pauses before a mistake: the moves that were open."""
    judged = move.judgement
    options = dict.fromkeys([*judged.moves[:_ALTERNATIVES], move.played])
    form = ".1%" if judged.goal is Outcome.WIN_CHANCE else "+z.1f"
    return {
        "seat": judged.view.seat,
        "text": f"{move_title(move)}: {names[judged.view.seat]} to play",
        "remark": f"A {move.grade}: {remark(move)}",
        "options": [
            [
                move_words(each),
                f"{judged.figure(each, judged.goal).value:{form}}",
                each == move.played,
            ]
            for each in options
        ],
    }
