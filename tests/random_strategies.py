"""Random strategies as source text, and the check that they play compiled as they do in Python.

A template's `$x` stands for any template of the kind x. The first few of each kind hold no other,
and end the recursion.
"""

import hashlib
import linecache
import re

from helpers import seeds, tables
from hypothesis import strategies as st

import cfsim
from cfsim.compiler.policies import DIFFERING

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
        " | view.after(move).held($n) | len(view.after(move).playable) | len(view.moves) | $r",
    ),
    "x": (  # any number
        "0.1 | 2.5 | x | y | weight | move.cost | SETTINGS.scale | view.random()",
        "$i | $i | ($x + $x) | ($x - $x) | ($x * $x) | ($x / (1 + abs($x))) | ($i / 7) | ($x % 3)"
        " | ($x // 0.7) | abs($x) | max($x, $x) | min($x, $x) | ($x if $b else $x) | round($x, 1)"
        " | math.sqrt(abs($x)) | math.exp(-$n) | math.log(1 + abs($x)) | (0.9 ** $n) | REALS[$n]"
        " | (2 ** -$n) | (abs($x) ** 0.5) | MIXED[$n] | LIKED.get($n, $x) | float($i) | sum($X)"
        " | sum([$x, $x, $x]) | max($X, default=0) | clamp($x) | math.tanh($x) | ($x or $x)"
        " | weights[$n % 3] | math.prod([$x, $x]) | np.float64($i) | (lambda v: v * v)($x)",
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
        " | (REALS[$n] > $x)",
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
        " | sorted(view.hand, key=lambda t: t.low)",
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
        " | list(filter(None, $I))",
    ),
    "X": ("[x, y] | [0.1 * t.high for t in view.hand]", "[$x, $x] | [v / 3 for v in $I]"),
    "S": (  # a set of numbers
        "{move.high, move.low} | set(view.playable)",
        "set($N) | {t.low for t in $T} | ($S & $S) | ($S - {$n}) | $S.union($N)",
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
        " | for t in $T:;>if t.low == $n:;>>return $v | k = abs($i) % 50;while k > 1:;>k //= 2;>$s"
        " | if $b:;>late = $i;if $b:;>i += late | if seen:;>i = seen.pop() | seen.sort()"
        " | try:;>i = $r;except Exception:;>i = 0 | seen[0] = $i | assert view.hand_size > 2 or $b"
        " | if (w := $i) > 2:;>j += w | other = seen;if $b:;>other = [1];other.append($i)"
        " | match $n:;>case 0:;>>$s;>case _:;>>i += 1 | def inner(v):;>return v + i;j = inner($i)",
    ),
    "v": (  # a value. Some bring out a number's last digits.
        "x + i | i - j",
        "$x | $i + j | $b, $x | (x + y + $x) * 1e15 % 7 | ($i + i + j + sum(seen)) % 3 | $i % 2, y",
    ),
}
_KINDS = {kind: [text.split(" | ") for text in texts] for kind, texts in TEMPLATES.items()}
_START = "i, j, x, y = view.hand_size, 0, 0.3, move.cost;seen, counts = [move.low], Counter()"
_CHOOSES = "\ndef choice(view):\n    return max(view.moves, key=lambda move: value(view, move))\n"


@st.composite
def _text(draw, kind, depth):
    leaves, others = _KINDS[kind]
    template = draw(st.sampled_from(others if depth > 0 and draw(st.integers(0, 5)) else leaves))
    lines = []
    for line in template.split(";"):
        indent = line[: len(line) - len(line.lstrip(">"))]
        parts = re.split(r"\$(\w)", line.lstrip(">"))
        parts[1::2] = [draw(_text(inner, depth - 1)) for inner in parts[1::2]]
        lines += [indent + each for each in "".join(parts).split(";")]
    return ";".join(lines)


@st.composite
def sources(draw):
    body = [draw(_text("s", 3)) for _ in range(draw(st.integers(0, 2)))]
    lines = ";".join([_START, *body, f"return {draw(_text('v', 3))}"]).split(";")
    indented = [re.sub("^>+", lambda marks: "    " * len(marks[0]), f">{line}") for line in lines]
    head = "def value(view, move, weight=1.5, weights=np.array([0.1, -2.0, 3.0])):"
    return "\n".join([head, *indented]) + "\n" + (_CHOOSES if draw(st.integers(0, 7)) == 7 else "")


def cases(sets):
    return st.tuples(sources(), tables(sets, most_players=4), seeds)


def strategy_from(source):
    text, names = PREAMBLE + source, {"__name__": "random_strategy"}
    file = f"<random {hashlib.sha256(text.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec"), names)
    return cfsim.strategy(names.get("choice", names["value"]))


def check(source, table, seed):
    """Says how it went: "vector", "raises" or "python"."""
    (players, rules), strategy = table, strategy_from(source)
    rules = rules.replace(rounds="one")
    if obstacle := strategy.way(rules, players).obstacle:
        assert obstacle.construct != DIFFERING, source  # the trial must never be what saves us
        return "python"
    outcomes = []
    for python in False, True:
        try:
            seats = [strategy] * players
            played = cfsim.simulate(seats, 2 * players, seed=seed, rules=rules, python=python)
            outcomes.append(played.games.score.tolist())
        except cfsim.StrategyError:
            outcomes.append("raises")
    assert outcomes[0] == outcomes[1], source
    return "raises" if outcomes[0] == "raises" else "vector"
