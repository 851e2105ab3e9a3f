import io
import random
import sys
from pathlib import Path

from hypothesis import strategies as st

import cfsim
from cfsim.game.round import Round
from cfsim.game.rules import SETS, SETTINGS

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
seeds = st.integers(0, 2**64 - 1)


@st.composite
def tables(draw, sets=SETS, most_players=12):
    """Any rules, with a table size that they can serve. Long games are kept for the small sets."""
    highest = draw(st.sampled_from(sets))
    count = (highest + 1) * (highest + 2) // 2
    choices = {name: draw(st.sampled_from(s.choices)) for name, s in SETTINGS.items() if s.choices}
    if highest > 9 and draw(st.integers(0, 3)):
        choices["rounds"] = "one"
    players = draw(st.integers(2, most_players))
    largest = (count - (choices["opening"] == "set-aside")) // players
    is_standard = players <= (3 if highest == 6 else 6) and draw(st.booleans())
    penalties = st.sampled_from([0, 3, 25, 50, 1000])
    return players, cfsim.Rules(
        set=highest,
        hand_size=None if is_standard else largest - draw(st.integers(0, largest - 1)),
        opening_arms=draw(st.sampled_from([4, 1, 2, 6, highest])),
        toes=draw(st.sampled_from([3, 1, 2, highest - 1])),
        yard_reserve=draw(st.sampled_from([0, 0, 2, 7, count])),
        double_blank=draw(penalties),
        blank_half=draw(penalties),
        double_finish=draw(penalties),
        **choices,
    )


def play_randomly(game, seed):
    """Yields before each move."""
    chooser = random.Random(seed)
    while not game.is_over:
        yield game
        keeps = game.rules.drawn_tile == "optional" and chooser.random() < 0.5
        game.play(cfsim.KEEP if keeps and game.view().can_keep else chooser.choice(game.moves))


def views(count, players=2, rules=None, seed=1, every=7):
    """Positions with a choice, from `doubles-first` games."""
    found = []
    for number in range(count):
        game, choices = cfsim.Game(players, seed=seed + number, rules=rules), 0
        while not game.is_over and len(found) < count:
            choices += len(game.moves) > 1
            found += [game.view()] * (len(game.moves) > 1 and choices % every == 0)
            game.play(max(game.moves, key=lambda move: move.is_double))
    return found


def fast_and_plain(table, games, **options):
    """The same run on the engine and on the readable game."""
    return [cfsim.simulate(table, games, python=python, **options) for python in (False, True)]


def scoresheet(record, seat, events=None):
    """What that seat would write down, of all the game or of its first so many events."""
    names = ["me" if k == seat else f"player{'abcdefghijkl'[k]}" for k in range(len(record.seats))]
    lines, written = [f"players: {', '.join(names)}"], 0
    for round_ in record.rounds:
        lines.append("hand: " + " ".join(map(str, round_.hands[seat])))
        for who, action, tile, on, _ in round_.events:
            if written == events:
                return "\n".join(lines)
            deed = {"pass": "passes", "draw": f"draws {tile if who == seat else ''}"}
            deed["play"] = f"{tile}" if on is None else f"{tile} on {on}"
            lines.append(f"{'opening:' if who is None else names[who]} {deed[action]}")
            written += 1
    return "\n".join(lines)


def typed(monkeypatch, *lines):
    """Make these lines the standard input."""
    raw = b"".join((line if isinstance(line, bytes) else line.encode()) + b"\n" for line in lines)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))


def tiles(text):
    return cfsim.parse_tiles(text, 18)


def opened(hands, yard="", double="9-9", first_seat=0, **rules):
    """A round dealt by hand, with `|` between the hands."""
    round_ = Round(cfsim.Rules(**rules), map(tiles, hands.split("|")), tiles(yard))
    round_.open(tiles(double), first_seat)
    return round_


def lay(round_, *moves):
    """Each is a tile, or "9-4 on 4"."""
    for text in moves:
        (move,) = [move for move in round_.moves if str(move).startswith(text)]
        round_.play(move)
    return round_


def history(round_):
    return [repr(event) for event in round_.events]
