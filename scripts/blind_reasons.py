"""A test of whether a reason teaches: can a reader tell from it which of two moves is better?"""

import json
import random
import re
from collections.abc import Sequence
from pathlib import Path

from cfsim.advice.reasons import Reason
from cfsim.words import spaced

_INTRODUCTION = """# Which move is better?

The game is Chicken Foot, with double-nine dominoes. On your turn you lay one tile on an open end
with the same number: "6-4 on 6" covers a 6 and leaves a 4 open. If you cannot, you draw one tile,
or pass if the yard is empty. A double starts a foot: its three toes must be filled with tiles
of its number before anybody plays elsewhere. A round ends when somebody goes out, or when it is
blocked. Each player then scores the pips left in their hand, 50 for 0-0, and 50 for going out on a
double. Low scores are good.

Each item has a position, two moves A and B in random order, and a coach's reason why one of them,
[X], is better than the other, [Y]. The moves and their tiles are hidden in the reason. Say which
move is [X]. Answer with one line for each item, such as `1 A`.
"""


def write_items(reasons: Sequence[Reason], items: Path, key: Path, rng: random.Random) -> None:
    texts = [_INTRODUCTION]
    answers = {}
    for number, reason in enumerate(reasons, 1):
        a, b = rng.sample([reason.better, reason.worse], 2)
        answers[number] = "A" if a == reason.better else "B"
        texts.append(
            f"## {number}\n\n{_position(reason)}\n\nA: {a}\nB: {b}\n\nReason: {blinded(reason)}\n"
        )
    items.parent.mkdir(parents=True, exist_ok=True)
    items.write_text("\n".join(texts), encoding="utf-8")
    key.write_text(json.dumps(answers), encoding="utf-8")


def blinded(reason: Reason) -> str:
    """Hide the two moves, and their tiles wherever else they are named."""
    assert reason.better and reason.worse
    text = reason.text.replace("the double blank", "0-0")
    labels = {reason.better: "X", reason.worse: "Y"}
    for move, label in labels.items():
        text = text.replace(str(move), f"[{label}]")
    for move, label in labels.items():
        text = text.replace(str(move.tile), f"[the tile of {label}]")
    return text


def score(answers: Path, key: Path) -> tuple[int, int]:
    """Count the right answers, and the items. A missing answer is wrong."""
    right = json.loads(key.read_text("utf-8"))
    given = dict(re.findall(r"^\W*(\d+)\W+([AB])\b", answers.read_text("utf-8"), re.MULTILINE))
    return sum(given.get(number) == letter for number, letter in right.items()), len(right)


def _position(reason: Reason) -> str:
    view = reason.view
    others = range(1, view.players)
    lines = [
        f"Your hand: {spaced(view.hand)}",
        f"Open ends: {view.board.listed_ends}",
        f"On the table: {spaced(sorted(view.played, reverse=True))}",
        f"Unseen: {spaced(sorted(view.unseen_tiles, reverse=True))}",
        f"Opponents' tiles, from the next player on: {spaced(map(view.tiles_of, others))}",
        f"Yard: {view.yard_size}",
    ]
    if view.toes_left:
        lines.append(f"The double {view.foot}-{view.foot} needs {view.toes_left} more")
    for k in others:
        if lacked := [n for n in range(view.highest + 1) if view.still_lacks(k, n)]:
            lines.append(f"Opponent {k} has shown that they lack: {spaced(lacked)}")
    return "\n".join(f"- {line}" for line in lines)
