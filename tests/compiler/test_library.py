"""Each builtin and library function that the compiler knows plays as it does in Python."""

import pytest
from helpers import fast_and_plain
from random_strategies import strategy_from

import cfsim

RULES = cfsim.Rules(set=6, hand_size=5)
START = """
import functools

def value(view, move):
    lows = [t.low for t in view.hand]
    held = np.array([view.held(n) for n in range(7)])
    row, by, seen = [move.low, 2, move.high], {move.low: 1, 3: move.high}, {move.high, 1}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "return sum(map(operator.mul, lows, row)) + sum(map(abs, row))",
        "return len(list(filter(None, lows))) * move.low % 3",
        "return functools.reduce(lambda a, b: 2 * a - b, lows) + math.prod(row)",
        "return sum(a * b for a, b in itertools.product(row, move.tile))",
        "return sum(a > b for a, b in itertools.permutations(row, 2)) + move.shows",
        "return sum(itertools.chain(row, lows)) * sum(itertools.chain.from_iterable([row, row]))",
        "return sum(heapq.nlargest(2, lows + row)) + heapq.nsmallest(1, row)[0]",
        "return any(n > move.low for n in seen) + 2 * all(n != move.shows for n in seen)",
        "return sum(dict(by, extra=1).values()) + len(dict.fromkeys(row))",
        "return by.copy().setdefault(0, 5) + move.shows",
        "row.insert(1, move.shows);row.remove(2);row.reverse();return row.pop(), row.index(row[0])",
        "seen |= {move.low};seen.discard(2);return len(seen ^ {1, 4}) + seen.isdisjoint(lows)",
        "counts = Counter(lows);counts.subtract(row);return counts.total() * counts[move.shows]",
        "return sorted(row)[-1] * sorted(row, key=lambda n: n % 3)[0]",
        "return operator.attrgetter('low')(move) + operator.itemgetter(0, 2)(row)[1]",
        "return functools.partial(clamp, high=3)(move.cost) + getattr(move, 'shows')",
        "n = move.cost;while n > 3:;    n //= 2;else:;    n += move.low;return n",
        "match move.tile:;    case (6, _) | (_, 0):;        return 9;return move.shows",
        "return np.asarray(row).max() + held[held > 1].size + held[[move.low, 0]].sum()",
        "held[held > move.low] = 0;return held.any() + np.maximum(held, move.shows).mean()",
        "return (move.low in held) + (~(held > 1)).tolist()[move.shows] + held @ np.arange(7)",
    ],
)
def test_it_compiles_and_plays_as_python_does(body):
    strategy = strategy_from(START + "    " + body.replace(";", "\n    ") + "\n")
    fast, plain = fast_and_plain([strategy, "random"], 12, seed=1, rules=RULES)
    assert fast.to_dict()["strategies"][0]["way"] == "vector"
    assert fast.rounds.equals(plain.rounds)
