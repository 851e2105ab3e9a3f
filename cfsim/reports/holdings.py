"""What the opponents probably hold, as a small table."""

from cfsim.advice.advise import Advice
from cfsim.advice.causes import opponents_of
from cfsim.advice.holdings import LikelyLack
from cfsim.game.tiles import DOUBLE_BLANK, KEEP, Tile
from cfsim.reports.grids import Grid
from cfsim.reports.mechanisms import opponent_words
from cfsim.reports.reasons import chance_words, leading_mechanisms
from cfsim.words import listed

_DOUBLES_SHOWN = 4
_LACKS_SHOWN = 4  # for each opponent, apart from those that are certain
_PROBABLE = 0.65
_POSSIBLE = 0.05


def holdings_grids(advice: Advice) -> list[Grid]:
    """Make a row for each opponent, or no table if there is nothing to say."""
    view = advice.view
    seats = opponents_of(view)
    chances = {(seat, tile): chance for seat, tile, chance in advice.likely}
    columns = {"": [opponent_words(view, seat) for seat in seats]}
    numbers = _numbers_that_matter(advice)
    possible = {tile for (_, tile), chance in chances.items() if chance >= _POSSIBLE}
    for tile in [Tile(n, n) for n in numbers if Tile(n, n) in possible][:_DOUBLES_SHOWN]:
        columns[str(tile)] = [chance_words(chances[seat, tile]) for seat in seats]
    lacks = [
        each
        for each in advice.lacks
        if view.unseen(each.number)
        and (each.chance == 1 or (each.chance >= _PROBABLE and each.number in numbers))
    ]
    if lacks:
        columns["numbers lacked"] = [
            _lack_words([each for each in lacks if each.seat == seat]) for seat in seats
        ]
    if len(columns) == 1:
        return []
    return [Grid.of(columns, f"What the others probably hold, {_grounds(advice)}")]


def _numbers_that_matter(advice: Advice) -> list[int]:
    """List those that the reason names, the blank, those on the two moves, and the open ones."""
    view = advice.view
    moves = [move for move in (advice.moves[0], advice.rival) if move and move != KEEP]
    numbers = []
    if not advice.as_good:
        reason = advice.reason
        if reason.hidden_fact:
            numbers.append(reason.hidden_fact.fact.number)
        numbers += [each.tile.high for each in leading_mechanisms(reason) if each.tile]
    if view.rules.cost(DOUBLE_BLANK):
        numbers.append(0)
    numbers += [n for move in moves for n in (move.shows, move.covers)]
    numbers += sorted(view.board.open_numbers, reverse=True)
    return list(dict.fromkeys(numbers))


def _lack_words(lacks: list[LikelyLack]) -> str:
    certain = [str(each.number) for each in lacks if each.chance == 1]
    probable = [f"{number} ({chance_words(chance)})" for _, number, chance in lacks if chance < 1]
    if certain:
        certain = [f"{listed(certain)} (certain)"]
    return ", ".join([*certain, *probable[:_LACKS_SHOWN]]) or "none known"


def _grounds(advice: Advice) -> str:
    if any(event.laid for event in advice.view.events):
        return "going by their moves and draws"
    return "going by the facts given"
