"""What a player remembers of a game's earlier rounds, laid out as views."""

from cfsim.game.events import SeenRound, is_from_the_start
from cfsim.game.replay import replay
from cfsim.game.rules import sorted_by_cost
from cfsim.game.view import View, earlier_rounds

ROUNDS_RECALLED = 6


def earlier_views(view: View) -> list[View]:
    """List the player's views of the latest rounds, each just after its last tile was played."""
    rounds = earlier_rounds(view)[-ROUNDS_RECALLED:]
    return [_after_last_tile(each, view) for each in rounds if is_from_the_start(each.events)]


def _after_last_tile(round_: SeenRound, later: View) -> View:
    rules = later.rules
    events = round_.events
    played = tuple(event.laid for event in events if event.laid)
    received = [*round_.hand, *(e.tile for e in events if e.action == "draw" and e.tile)]
    sizes = [len(round_.hand)] * later.players
    for event in events:
        if event.seat is not None:
            sizes[event.seat] += (event.action == "draw") - (event.action == "play")
    *_, last_step = replay(rules, events)
    return View(
        rules=rules,
        seat=later.seat,
        round=len(round_.opening_doubles) - 1,
        hand=sorted_by_cost(rules, set(received) - set(played)),
        played=played,
        board=last_step.after,
        yard_size=len(rules.tiles) - len(played) - sum(sizes),
        events=events,
        hand_sizes=tuple(sizes),
        totals=(0,) * later.players,
        mover=None,
        opening_doubles=round_.opening_doubles,
    )
