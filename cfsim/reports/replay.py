"""One self-contained HTML page that steps through a game."""

from collections.abc import Mapping

from cfsim.advice.judging import Judgement
from cfsim.advice.review import Lesson
from cfsim.advice.sheets import Sheet
from cfsim.game.record import Record
from cfsim.notation.rule_files import rules_title
from cfsim.reports import dominoes, narration
from cfsim.reports.arranging import arrange
from cfsim.reports.pages import page

_ALTERNATIVES = 4


def replay_page(
    record: Record, marked: Mapping[int, Judgement] | None = None, *, numerals: bool = False
) -> str:
    """Make the page of a game with every hand shown. `marked` are mistakes, by move number."""
    return _page(record, marked or {}, None, None, numerals=numerals)


def review_page(game: Record | Sheet, lesson: Lesson, *, all_hands: bool, numerals: bool) -> str:
    """Make the page of a reviewed game, with each choice's grade."""
    record = game.as_record() if isinstance(game, Sheet) else game
    seat = None if all_hands else lesson.seat
    return _page(
        record, lesson.judged, seat, lesson, numerals=numerals, is_sheet=isinstance(game, Sheet)
    )


def _page(
    record: Record,
    judged: Mapping[int, Judgement],
    seat: int | None,
    lesson: Lesson | None,
    *,
    numerals: bool,
    is_sheet: bool = False,
) -> str:
    """Make the page. What `seat` could not see is left out of the file, and not just hidden."""
    names = narration.seat_names(record)
    tables = []
    steps: list[dict[str, object]] = []
    rounds = zip(record.rounds, narration.steps_by_round(record), strict=True)
    for number, (round_, its_steps) in enumerate(rounds):
        tiles = arrange(round_.events, record.rules)
        laid = 0
        box = " ".join(f"{value:.2f}" for value in dominoes.bounds(tiles))
        tables.append((box, dominoes.table_layers(tiles)))
        for step in its_steps:
            choice = judged.get(step.move or 0)
            if choice and choice.grade:
                steps.append(steps[-1] | _before_mistake(step, choice, names))
            if step.event.action == "play":
                laid += 1
            steps.append(_step(step, names, seat) | {"round": number, "laid": laid})
            if choice and lesson:
                steps[-1] |= {
                    "margin": round(choice.margins[choice.played], 1),
                    "grade": choice.grade,
                }
        steps[-1]["ending"] = (
            "The sheet has no more of it." if is_sheet else narration.ending(round_, names)
        )
    steps[-1]["ending"] = f"{steps[-1]['ending']} {narration.outcome(record)}".rstrip()
    game = {
        "names": names,
        "rules": rules_title(record.rules),
        "rounds": [narration.round_title(round_) for round_ in record.rounds],
        "scores": None if is_sheet else [round_.scores for round_ in record.rounds],
        "steps": steps,
    }
    definitions = dominoes.definitions(record.rules.set)
    return page(
        "replay.html",
        definitions=definitions,
        tables=tables,
        game=game,
        lesson=lesson,
        numerals=numerals,
    )


def _step(step: narration.Moment, names: list[str], seat: int | None) -> dict[str, object]:
    number = f"Move {step.move}: " if step.move else ""
    event = step.event if seat is None else step.event.seen_by(seat)
    holdings = enumerate([*step.hands, step.yard])
    return {
        "seat": event.seat,
        "text": number + narration.told(event, names),
        "table": step.table if step.board.playable else "",
        "holdings": [
            list(map(str, tiles)) if seat in (None, k) else len(tiles) for k, tiles in holdings
        ],
    }


def _before_mistake(
    step: narration.Moment, choice: Judgement, names: list[str]
) -> dict[str, object]:
    """Give what the page shows when it pauses before a mistake: the moves that were open."""
    moves = dict.fromkeys([*list(choice.margins)[:_ALTERNATIVES], choice.played])
    return {
        "seat": choice.view.seat,
        "text": f"Move {step.move}: {names[choice.view.seat]} to play",
        "remark": f"A {choice.grade}: {choice.played} {choice.remark}.",
        "options": [
            [str(move), f"{choice.margins[move]:+.1f}", move == choice.played] for move in moves
        ],
        "margin": None,
    }
