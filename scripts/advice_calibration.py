"""How often advice that is called clear, on few facts, is wrong given the full view.

    python scripts/advice_calibration.py [--positions 200] [--players 2 3 4]

Positions from games among `master`s and `expert`s are typed as hand, ends and opponents alone. The
target is that at most 5% of those called clear are surely over a point worse than the best move.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

from measuring import FRESH_SEED

import cfsim

MOST_WRONG = 0.05
EVERY = 11


def positions(players: int) -> Iterator[cfsim.View]:
    seen = count()
    for number in count():
        game = cfsim.Game(players, seed=FRESH_SEED, number=number * players)
        seated = [cfsim.find_strategy(("master", "expert")[seat % 2]) for seat in range(players)]
        while not game.is_over:
            view = game.view()
            if (
                len(view.moves) > 1
                and view.hand_size > 1
                and not view.toes_left
                and next(seen) % EVERY == 0
            ):
                yield view
            game.play(seated[game.seat].choose(view))


def _without_scores(view: cfsim.View) -> cfsim.View:
    """So that it is played for the round's margin, as the typed position is."""
    return replace(view, totals=(0,) * view.players)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=200, help="for each table size")
    parser.add_argument("--players", type=int, nargs="+", default=[2, 3, 4])
    options = parser.parse_args()
    clear = 0
    wrong = 0
    views = [
        view for size in options.players for view in islice(positions(size), options.positions)
    ]
    for view in views:
        opponents = [view.tiles_of(k) for k in range(1, view.players)]
        typed = cfsim.advise(hand=view.hand, ends=view.board.listed_ends, opponents=opponents)
        if not typed.is_close:
            full = cfsim.advise(_without_scores(view), samples=16_384).summary()
            chosen = str(typed.moves[0].tile), typed.moves[0].covers
            clear += 1
            if (behind := full["behind_best_low"][chosen]) > 1:
                wrong += 1
                print(f"{typed.moves[0]} is over {behind:.1f} points behind in {view!r}")
    print(f"{clear} of {len(views)} were called clear, and {wrong} of those were surely wrong.")
    sys.exit(wrong > MOST_WRONG * clear)


if __name__ == "__main__":
    main()
