"""Random strategies as source text, and the check that they play compiled as they do in Python.

A template's `$x` stands for any template of the kind x. The first few of each kind hold no other,
and end the recursion.
"""

import hashlib
import linecache
import random
import re
from typing import NamedTuple
from unittest import mock

import numpy as np

import cfsim
from cfsim.compiler import flow
from cfsim.compiler.policies import DIFFERING
from cfsim.game.rules import SETTINGS
from cfsim.game.tiles import full_set
from cfsim.runs.backends import EngineBackend
from cfsim.runs.match import Match

PREAMBLE = """
import heapq, itertools, math, operator
from collections import Counter, defaultdict
from fractions import Fraction
from types import SimpleNamespace
import numpy as np

TABLE = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8]
MIXED = [3, 1.5, True, -2, 0.1, 9, 2**53 + 1, 0, 1e300, 4, 4.0, -0.0, 7, 1, 2, 3, 4, 5, 6]
ARRAY, REALS = np.array(TABLE), np.array(TABLE) / 7
SMALL, GRID = np.array(TABLE, np.uint8), np.arange(361).reshape(19, 19) % 5
LIKED, KEEP = {0: 5, 2: -1.5, 3: 1, 6: 2}, [[6, 6], [5, 5], (0, 0)]
SETTINGS = SimpleNamespace(scale=2.5, count=3, numbers={1, 4, 6})

def total(*parts, weight=1):
    return weight * sum(parts)

def clamp(value, /, low=-5, *, high=20):
    if value < low:
        return low
    return high if value > high else value
"""

# For each kind: those that hold nothing, and the rest.
TEMPLATES = {
    "n": (  # a number of the set
        "move.high | move.low | move.covers | move.shows | 0 | 2 | 6",
        "($i % 7) | ($n if $b else $n) | max($n, $n) | min($N, default=1) | $t.high | $t[1]"
        " | max(range(7), key=view.held) | ARRAY[$n] % 7",
    ),
    "i": (  # an int
        "move.cost | move.is_double | move.low | view.hand_size | view.yard_size | view.foot | 3"
        " | -2 | view.toes_left | view.unseen_count | view.hand_cost | view.score_of(1) | i | j"
        " | view.fewest_opponent_tiles | view.round | len(view.played) | SETTINGS.count | 1",
        "view.held($n) | view.unseen($n) | view.open_ends($n) | view.tiles_of($i) | $n | $b"
        " | view.cost_of(int($n), 3) | view.replies($n, $n) | view.follow_ups($n, $n) | ($i + $i)"
        " | ($i - $i) | ($i * $i) | ($i // (1 + abs($i))) | ($i % 5) | ($i & $i) | ($i ^ 9) | (-$i)"
        " | ($i >> 1) | (1 << $n) | ($i ** 2) | TABLE[$n] | ARRAY[$n] | GRID[$n, $n] | len($I)"
        " | len($T) | len($S) | sum($I) | max($I, default=-1) | min($i, $i, $i) | $I.count($i)"
        " | $D.get($n, 0) | Counter($N)[$n] | round($x) | int($x) | math.floor($x) | len($D)"
        " | math.comb(view.unseen($n), 2) | ($i and $i) | ($i or $i) | total($i, $i, weight=2)"
        " | clamp($i, high=$i) | next(iter($I), 7) | divmod($i, 3)[1] | sum($D.values())"
        " | view.after(move).held($n) | len(view.after(move).playable) | len(view.moves) | $r"
        " | len($E) | sum(e.action == 'draw' and $b for e in $E) | (($e).on or 0)"
        " | sum(a.low == b.high for a in $T for b in $T) | len(($e).playable)"
        " | max((a.low * v for a in $T for v in $I if v < 9), default=$i)"
        " | next((k for k, t in enumerate($T) if $n in t), -1) | $T.count($t)"
        " | $A[$n] | np.argmax($A) | $V.argmin() | np.argmax($I + [0]) | np.argmin($F) | len($V)"
        " | np.sum($A) | $B.sum() | np.count_nonzero($V) | np.dot($A, $A) | ($A @ ARRAY[:7])"
        " | $A[$B].size | np.max($V) | sum($A) | np.sum($W > $x) | np.argmax($W)",
    ),
    "x": (  # any number
        "0.1 | 2.5 | x | y | weight | move.cost | SETTINGS.scale | view.random()",
        "$i | $i | ($x + $x) | ($x - $x) | ($x * $x) | ($x / (1 + abs($x))) | ($i / 7) | ($x % 3)"
        " | ($x // 0.7) | abs($x) | max($x, $x) | min($x, $x) | ($x if $b else $x) | round($x, 1)"
        " | math.sqrt(abs($x)) | math.exp(-$n) | math.log(1 + abs($x)) | (0.9 ** $n) | REALS[$n]"
        " | (2 ** -$n) | (abs($x) ** 0.5) | MIXED[$n] | LIKED.get($n, $x) | float($i) | sum($X)"
        " | sum([$x, $x, $x]) | max($X, default=0) | clamp($x) | math.tanh($x) | ($x or $x)"
        " | weights[$n % 3] | math.prod([$x, $x]) | np.float64($i) | (lambda v: v * v)($x)"
        " | np.sum($F) | $W.sum() | np.mean($V) | $F.max() | np.min($W) | $F[$n] | np.sum($I)"
        " | np.sum($X) | $F[$B].sum() | np.sum(weights * [$x, $i, $b]) | sum($F) | $A.mean()",
    ),
    "r": (  # rare, huge or raising
        "10**18 | 2**63 | (10**move.cost % 7) | (1 // (view.hand_size - 2)) | SMALL[move.low]",
        "($i // $i) | TABLE[$i] | LIKED[$n] | view.held($i) | $I[0] | $I[$n] | max($I)"
        " | (2**62 * $i)"
        " | (10**16 * $b + $n) | (1 << 70 * $b) | $I.index($i) | (SMALL[$n] * 40) | int(1 / $x)"
        " | (ARRAY[$n] * 2**61) | math.factorial($n)"
        " | (1 // 0 if view.hand_size == 2 and $b else 1)"
        " | (ARRAY[$n] > 2) + (ARRAY[$n] > 3) | (~$i) | int(Fraction($i, 3) * 6) | len(f'{$i}')",
    ),
    "b": (  # a truth value
        "move.is_double | (view.yard_size == 0) | (view.hand_size == 2) | (move.low > 2)",
        "($i < $i) | ($x >= $x) | ($i == $x) | ($i != $i) | (not $i) | ($b and $b) | ($b or $b)"
        " | (1 < $i <= $i) | ($n in $N) | ($i not in $I) | ($n in $S) | ($n in $D) | ($t in $T)"
        " | ($n in $t) | view.holds($n, $n) | view.is_unseen($n, $n) | view.lacks(1, $n)"
        " | view.still_lacks($i, $n) | any($b for t in $T) | all(t.low < $n for t in $T) | bool($I)"
        " | ([$n, $n] in KEEP) | (($n, $n) in KEEP) | (($i, $x) < ($i, $x)) | ($I == $I)"
        " | ($S <= $S) | ($n in SETTINGS.numbers) | (LIKED.get($n) is None) | isinstance($x, int)"
        " | (REALS[$n] > $x) | any($n in e.playable for e in $E) | (($e).seat == view.seat)"
        " | $B.any() | np.all($V > $i) | ($i in $A) | $B[$n]"
        " | (($e).tile is None) | (($e).action in ('draw', 'pass'))",
    ),
    "t": (  # a tile
        "move.tile | view.hand[0] | view.hand[-1]",
        "max(view.hand, key=lambda t: (t.low, $n)) | min($T, default=move.tile) | view.played[-1]"
        " | ($t if $b else $t)",
    ),
    "T": (  # tiles
        "view.hand | view.hand | view.played | view.hand[:3] | view.after(move).hand",
        "[t for t in $T if $n in t] | [t for t in $T if t != move.tile] | $T[1:] | $T[-2:]"
        " | [t for t in view.hand if t.is_double or $b] | [m.tile for m in view.moves]"
        " | sorted(view.hand, key=lambda t: t.low) | [e.tile for e in $E if e.tile is not None]"
        " | tuple(reversed($T))",
    ),
    "e": (  # an event
        "view.events[-1] | view.events[0]",
        "next(iter($E), view.events[-1]) | next(reversed($E), view.events[0]) | ($e if $b else $e)"
        " | max(view.events, key=lambda e: len(e.playable))",
    ),
    "E": (  # events
        "view.events | view.events | view.events[-4:]",
        "[e for e in $E if e.action != 'play'] | [e for e in $E if e.seat != view.seat] | $E[1:]"
        " | [e for e in $E if $n in e.playable or $b] | $E[::-1] | [e for e in $E if e.laid]",
    ),
    "N": (  # numbers of the set
        "view.playable | move.tile | [move.shows, 3] | range(3)",
        "[t.high for t in $T] | [n for t in $T for n in t]"
        " | [n for n in range(7) if view.held(n) > $n] | [$n, $n, $n] | sorted($S) | list($D)",
    ),
    "I": (  # a list of ints
        "seen | [view.held(n) for n in range(7)] | TABLE[:4]",
        "list($N) | [$i, $i] | [a + b for a, b in $T] | [v * 2 for v in $I if v > $i] | ($I + $I)"
        " | sorted($I, reverse=True)[:2] | $I[:$n] | $I[::-1] | [k * v for k, v in enumerate($I)]"
        " | [a - b for a, b in zip($I, $I)] | list(map(view.unseen, $N)) | list(range($n))"
        " | heapq.nlargest(2, $I) | [c for _, c in Counter($N).most_common(2)]"
        " | list(filter(None, $I)) | $A.tolist() | list($V)",
    ),
    "A": (  # an array of seven ints
        "np.array([view.held(n) for n in range(7)]) | ARRAY[:7] | np.arange(7)"
        " | GRID[move.low][:7]",
        "($A + $A) | ($A * $n) | ($i - $A) | ($A % 3) | ($A // 2) | abs(-$A) | ($A ** 2) | ($B * 3)"
        " | np.array([$i, $b, 0, $n, 2, $n, 1], dtype=int) | np.where($B, $A, $n) | (~$A)"
        " | np.maximum($A, $n) | ARRAY[$A % 7] | np.array($F).astype(int) | ($A + TABLE[:7])",
    ),
    "B": (  # seven truth values
        "(np.arange(7) == move.shows) | np.array([view.held(n) > 1 for n in range(7)])",
        "($A > $i) | ($F <= $x) | ($A == $A) | (~$B) | ($B & $B) | ($B + $B) | (TABLE[:7] != $A)",
    ),
    "F": (  # seven floats
        "np.zeros(7) | REALS[:7] | np.array([0.1 * view.unseen(n) for n in range(7)])",
        "($A / 3) | ($F * $x) | ($F - $A) | ($A * 0.7) | np.sqrt(abs($F)) | np.minimum($F, $x)"
        " | np.array([$x, $i, 0.5, $b, $x, $n, 1]) | (-$F) | np.where($B, $x, $F) | ($F ** 2)",
    ),
    "V": (  # an array of ints, as long as the hand
        "np.array([t.low for t in view.hand]) | np.ones(view.hand_size, int)",
        "np.array([t.high + $n for t in view.hand]) | ($V + $V) | ($V * $n) | ARRAY[$V % 7]"
        " | np.where($V > $n, $V, 1) | np.array($I) | $V[$V > $n] | $V[1:]",
    ),
    "W": (  # floats, likewise
        "np.array([t.high / 7 for t in view.hand]) | np.zeros(len(view.hand))",
        "($V / 3) | ($W * $x) | ($W + $V) | np.array($X) | np.array($I, float) | ($W * $W)",
    ),
    "X": ("[x, y] | [0.1 * t.high for t in view.hand]", "[$x, $x] | [v / 3 for v in $I]"),
    "S": (  # a set of numbers
        "{move.high, move.low} | set(view.playable)",
        "set($N) | {t.low for t in $T} | ($S & $S) | ($S - {$n}) | $S.union($N)"
        " | ($e).playable | {n for e in $E if e.action == 'draw' for n in e.playable}",
    ),
    "D": (  # ints by number
        "counts | {0: 1, 3: 2}",
        "Counter($N) | {n: $i for n in $N} | {$n: $i, $n: $i}",
    ),
    "s": (  # statements; `>` indents those that follow it
        "i += move.low | x *= 0.5 | j, i = i, j",
        "i = $i | j -= $i | x = $x | y += $x | x += $x | seen.append($i) | counts[$n] += $i"
        " | if $b:;>$s | if $b:;>$s;else:;>$s | if $b:;>return $v | if $b:;>$s;elif $b:;>$s | $s;$s"
        " | for t in $T:;>if $n in t:;>>j += t.high;>$s | for v in $I:;>if v > $i:;>>break;>i += v"
        " | for n in $N:;>if $b:;>>continue;>x += view.held(n);else:;>$s | for n in range(3):;>$s"
        " | for t in $T:;>if t.low == $n:;>>return $v"
        # No other template may assign `left`, or the loop might never end.
        " | left = abs($i) % 50;while left > 1:;>left //= 2;>$s"
        " | if $b:;>late = $i;if $b:;>i += late | if seen:;>i = seen.pop() | seen.sort()"
        " | try:;>i = $r;except Exception:;>i = 0 | seen[0] = $i | assert view.hand_size > 2 or $b"
        " | if (w := $i) > 2:;>j += w | other = seen;if $b:;>other = [1];other.append($i)"
        " | match $n:;>case 0:;>>$s;>case _:;>>i += 1 | def inner(v):;>return v + i;j = inner($i)"
        " | for a in $T:;>for b in $T:;>>if a.low == b.high:;>>>$s"
        " | for e in $E:;>if e.action == 'play':;>>continue;>$s;>j += $n in e.playable"
        " | for k, t in enumerate($T):;>if t.high == $n:;>>break;>x += k / 3;else:;>$s"
        " | best = None;for m in view.moves:;>if best is None or m.low > best.low:;>>best = m"
        ";i = best.covers | lacked = set();for e in $E:;>lacked.update(e.playable);j = len(lacked)"
        " | for t in $T:;>counts[t.low] += 1;>i, j = j, i + t.high"
        " | by = [0, 0.5, 1];for t in $T:;>by[t.low % 3] += $i;x = by[$n % 3]"
        " | for a in $T:;>for v in $I:;>>if v == a.low:;>>>return $v;>>if $b:;>>>break;>i += 1"
        " | for t in $T:;>pair = [t.low, i];>i = pair[0] + pair[1] % 5"
        " | row = np.array($A);row[$n] = $x;if $b:;>row += $A;i = row[$n] + row.sum()"
        " | row = np.zeros(7);for t in $T:;>row[t.low % 7] += $x;x = row.sum()"
        " | row = np.array($F);same = row;row[$B] = $x;same *= 2;y = row[$n]"
        " | row = np.array($V);part = row[:2];row += 1;j = part.sum()"
        " | row = np.array($W);if $b:;>row -= $V;row[0] = $i;x = row.sum()"
        " | row = np.zeros(view.hand_size);for k, t in enumerate(view.hand):;>row[k] = t.low * $x"
        ";j = row.argmax() | row = [1, 2];row += np.array([$n, 3]);j = len(row)",
    ),
    "m": (  # statements that change what a class remembers
        "self.count += 1 | self.last = move | self.by[move.shows % 7] += 1"
        " | self.flag = not self.flag",
        "self.count = $n | self.count += $n | self.level = $x | self.level += 0.1 * $i | $m;$m"
        " | self.flag = $b | self.by[$n % 7] = $n | self.by = [0] * 7 | self.seen.add(int($n))"
        " | self.seen.discard($n) | self.seen = set() | self.recent.append($n);self.recent = "
        "self.recent[-4:] | self.recent.append(move.shows) | self.recent.clear() | self.last = None"
        " | if self.recent:;>self.count = self.recent.pop(0) | self.tally[int($n)] += 1"
        " | self.row[$n % 7] += $x | self.row = self.row * 0.5 + $A"
        " | self.grid[$n % 2][$n % 3] += 1"
        " | self.named['a'], self.named['b'] = self.named['b'], $n | self.word = 'x' if $b else 'y'"
        " | self.late = $n | self.count, self.level = self.level, self.count | self.tally.clear()"
        " | if $b:;>$m | if $b:;>$m;else:;>$m | for t in $T:;>if $n in t:;>>$m | self.tile = $t"
        " | if view.round != self.round:;>self.round = view.round;>$m | self.count *= 3"
        " | if $b:;>$m;>return move | self.twin = self.by | self.seen.update($N)"
        " | self.by.reverse()"
        " | try:;>self.count += $r;except Exception:;>self.flag = True | self.sums[int($n)] += $x"
        " | for e in view.events[-2:]:;>self.count += len(e.playable) | self.by = list(self.by)",
    ),
    "k": (  # a number that depends on what is remembered
        "self.count % 5 * move.shows | self.by[move.shows % 7] % 4 | self.level * move.low % 3"
        " | 9 * (move.shows in self.seen) | self.recent.count(move.covers) | self.flag * move.high"
        " | self.tally[move.shows] % 3 | self.row[move.covers % 7] % 2"
        " | len(self.seen) % (1 + move.low) | self.named['a'] * move.low % 4"
        " | (self.last is not None and self.last.shows == move.covers)"
        " | self.grid[move.low % 2][move.high % 3] % 3 | (self.word == 'x') * move.shows"
        " | (view.round > 1 and view.hand_size == 1 and self.late) | (move.shows in self.tile)"
        " | sum(self.recent) % (1 + move.high) | self.sums.get(move.shows, 0) % 2"
        " | isinstance(self.count, int) * move.low | len(self.tally) % (1 + move.shows)",
        "$k + $k | $k - $k",
    ),
    "v": (  # a value. Some bring out a number's last digits.
        "x + i | i - j",
        "$x | $i + j | $b, $x | (x + y + $x) * 1e15 % 7 | ($i + i + j + sum(seen)) % 3 | $i % 2, y",
    ),
}
_KINDS = {kind: [text.split(" | ") for text in texts] for kind, texts in TEMPLATES.items()}
_START = "i, j, x, y = view.hand_size, 0, 0.3, move.cost;seen, counts = [move.low], Counter()"
_CHOOSES = "\ndef choice(view):\n    return max(view.moves, key=lambda move: value(view, move))\n"

_CLASS = """
class choice:
    def __init__(self, weight=1.5):
        self.weights = {"own": weight}

    def worth(self, view, move):
        return value(view, move, self.weights["own"])

    def choose(self, view):
        best, best_worth = None, None
        for move in view.moves:
            worth = self.worth(view, move)
            if best is None or worth > best_worth:
                best, best_worth = move, worth
        return best
"""
_REMEMBERING = """
class choice:
    flag = False

    def __init__(self):
        self.count, self.level, self.round, self.last = 0, 0.5, -1, None
        self.by, self.recent, self.seen, self.tally = [0] * 7, [], set(), Counter()
        self.row, self.grid, self.sums = np.zeros(7), [[0] * 3, [1] * 3], defaultdict(float)
        self.named, self.word, self.tile = {{"a": 0, "b": 1}}, "x", (0, 0)

    def choose(self, view, weight=1.5, weights=np.array([0.1, -2.0, 3.0])):
        move = max(view.moves, key=lambda move: ({worth}, move.cost % 3))
{changes}        return move
"""
_HEAD = "def value(view, move, weight=1.5, weights=np.array([0.1, -2.0, 3.0])):"
TABLE_SIZES = (2, 3, 4, 2, 6, 3, 12)


class Case(NamedTuple):
    """A strategy's source, and the games in which it is to be checked."""

    source: str
    players: int
    rules: cfsim.Rules
    seed: int
    has_real_loops: bool
    """Whether even short loops are to be real."""


def case_numbered(number, sets):
    """Make the case that a number stands for. Consecutive ones go round the sets and tables."""
    chance = random.Random(number)
    highest = sets[number % len(sets)]
    # Large sets take Python longer, so they get fewer templates within templates.
    source = _source(chance, depth=3 if highest <= 9 else 2)
    players = TABLE_SIZES[number % len(TABLE_SIZES)]
    rules = _rules(chance, highest, players)
    return Case(
        source, players, rules, chance.getrandbits(64), has_real_loops=chance.random() < 2 / 3
    )


def _filled(chance, kind, depth):
    """Pick a template of a kind, and fill it in."""
    leaves, others = _KINDS[kind]
    is_leaf = depth == 0 or chance.random() < 1 / 6
    template = chance.choice(leaves if is_leaf else others)
    lines = []
    for line in template.split(";"):
        text = line.lstrip(">")
        indent = line.removesuffix(text)
        text = re.sub(r"\$(\w)", lambda hole: _filled(chance, hole[1], depth - 1), text)
        lines += [indent + each for each in text.split(";")]
    return ";".join(lines)


def _source(chance, depth):
    if chance.random() < 1 / 4:
        return _remembering_source(chance, depth)
    statements = [_filled(chance, "s", depth) for _ in range(chance.randint(0, 2))]
    body = _indented([_START, *statements, f"return {_filled(chance, 'v', depth)}"], 1)
    return f"{_HEAD}\n{body}" + chance.choice([_CHOOSES, _CLASS, *[""] * 8])


def _remembering_source(chance, depth):
    """Make a class whose choice depends on every attribute that it changes."""
    changes = [_filled(chance, "m", depth - 1) for _ in range(chance.randint(1, 3))]
    changed = set(re.findall(r"self\.\w+", "".join(changes)))
    terms, _ = _KINDS["k"]
    used = [term for term in terms if changed & set(re.findall(r"self\.\w+", term))]
    worth = " + ".join([*used, _filled(chance, "k", 1)])
    return _REMEMBERING.format(worth=worth, changes=_indented([_START, *changes], 2))


def _indented(statements, depth):
    lines = []
    for line in ";".join(statements).split(";"):
        text = line.lstrip(">")
        lines.append("    " * (depth + len(line) - len(text)) + text + "\n")
    return "".join(lines)


def _rules(chance, highest, players):
    """Pick any house rules that can serve the table. Most games have all their rounds."""
    choices = {name: chance.choice(s.choices) for name, s in SETTINGS.items() if s.choices}
    choices["rounds"] = chance.choice(["down", "down", "down", "down-and-up", "one"])
    if highest > 12:  # Python would take many seconds over a whole game
        choices["rounds"] = "one"
    tile_count = len(full_set(highest))
    to_deal = tile_count - 1 if choices["opening"] == "set-aside" else tile_count
    largest_hand = to_deal // players
    penalties = [0, 3, 25, 50, 1000]
    return cfsim.Rules(
        set=highest,
        hand_size=max(chance.randint(1, largest_hand), chance.randint(1, largest_hand)),
        opening_arms=chance.choice([4, 1, 2, 6, highest]),
        toes=chance.choice([3, 1, 2, highest - 1]),
        yard_reserve=chance.choice([0, 0, 0, 2, 7, tile_count]),
        double_blank=chance.choice(penalties),
        blank_half=chance.choice(penalties),
        double_finish=chance.choice(penalties),
        **choices,
    )


def strategy_from(source):
    text = PREAMBLE + source
    file = f"<random {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    names = {"__name__": "random_strategy"}
    exec(compile(text, file, "exec"), names)
    return cfsim.strategy(names.get("choice") or names["value"])


def check(case):
    """Assert that a case plays as in Python, and say how: "vector", "raises" or "python"."""
    with mock.patch.dict(flow.MOST_SIZE, {"short": -1} if case.has_real_loops else {}):
        return _checked(case)


def _checked(case):
    strategy = strategy_from(case.source)
    way = strategy.way(case.rules, case.players)
    if way.obstacle:
        assert way.obstacle.construct != DIFFERING, case  # the trial must never be what saves us
        return "python"
    deals = np.arange(4 if case.rules.rounds == "one" else 2)
    match = Match.seat([strategy] * case.players, case.rules, case.seed)
    play = EngineBackend(match, [way]).part_player(None, counts=False)
    games = range(len(deals) * case.players)
    try:
        (points, _), _ = play(deals, match.setup.entrants_at(deals))
    except cfsim.StrategyError:
        assert any(_scores_in_python(strategy, case, game) is None for game in games), case
        return "raises"
    # One strategy has every seat, so one game of each deal is enough.
    for deal in deals.tolist():
        rotation = deal % case.players
        expected = _scores_in_python(strategy, case, deal * case.players + rotation)
        assert points[:, rotation, :, deal].ravel().tolist() == expected, case
    return "vector"


def _scores_in_python(strategy, case, number):
    """Play one readable game. Give its scores by round and seat, or None if the strategy raises."""
    game = cfsim.Game(case.players, seed=case.seed, rules=case.rules, number=number)
    players = [strategy.player() for _ in range(case.players)]
    while not game.is_over:
        moves = game.moves
        is_forced = len(moves) == 1 and strategy.skips_forced_moves
        try:
            move = moves[0] if is_forced else players[game.seat](game.view())
        except Exception:
            return None
        game.play(move)
    record = game.record([f"seat {seat}" for seat in range(case.players)])
    return [score for round_ in record.rounds for score in round_.scores]
