"""Two lists of rules, and three opponents. The cards and the levels replace them."""

from cfsim import features
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.builtin.expert import Expert
from cfsim.strategies.builtin.marking import built_in, marked


@built_in
def rule_card(view: View, move: Move) -> tuple[int, int, int, int]:
    """Four rules that a person can follow; a later one only breaks an earlier one's ties.

    1. Play a double whenever you can, the highest first.
    2. Get an end open for the highest double in your hand, and keep it open.
    3. Never open a blank while 0-0 is unseen. With just two players, keep the number of every
       unseen double closed, the highest first.
    4. Play the tile that counts most: its cost, plus 2 for each tile of the number that it leaves
       showing which you can see, on the table or in your hand.
    """
    danger = features.frees_unseen_double(view, move)
    if view.players > 2:
        danger = features.opens(view, move) * (move.shows == 0) * view.is_unseen(0, 0)
    worth = move.cost - 2 * view.unseen(move.shows)
    return move.is_double * (1 + move.cost), features.frees_own_double(view, move), -danger, worth


@built_in
def table_card(view: View, move: Move) -> tuple[int, ...]:
    """Five rules that a person can follow; a later one only breaks an earlier one's ties.

    1. Play a double whenever you can. With two players and over six tiles in your hand, first count
       your tiles of its number, the double too. If fewer are unseen, treat it as a plain tile.
    2. With two players, keep the number of every unseen double closed, the highest first.
    3. Get an end open for a double in your hand, and keep it open.
    4. With two players, play on the number of which you hold fewest tiles.
    5. Play the tile that counts most: its cost, less 2 for each unseen tile of the number that it
       shows. With three or more players, also take off 5 for each number that it is your last of.
    """
    worth = move.cost - 2 * view.unseen(move.shows)
    frees_own = features.frees_own_doubles(view, move)
    if view.players > 2:
        return move.is_double, frees_own, worth + 5 * features.variety(view, move)
    waits = view.hand_size > 6 and view.held(move.shows) > view.unseen(move.shows)
    danger = features.frees_unseen_double(view, move)
    return move.is_double and not waits, -danger, frees_own, -view.held(move.covers), worth


@built_in
def easy(view: View, move: Move) -> tuple[bool, float]:
    """An easy opponent: any double if it can, else any move."""
    return move.is_double, view.random()


@built_in
def medium(view: View, move: Move) -> object:
    """A middling opponent: it plays as rule-card does."""
    return rule_card(view, move)


hard = marked(Expert("hard", "A hard opponent: it plays as expert does."))
