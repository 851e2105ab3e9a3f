"""Each notice's advice works: what is refused compiles once it is rewritten as the notice says."""

import ast
import re
import textwrap

import pytest
from helpers import ROOT
from random_strategies import strategy_from

import cfsim
from cfsim.compiler import flow, lookups, policies, sums

RULES = cfsim.Rules(set=6)
EXTRAS = """
SEEN = []
__BONUS = _BONUS = 3

class Model:
    def __getitem__(self, number):
        return number % 3

    def __getattr__(self, name):
        return 2

MODEL = Model()
TWO, LOOKED_UP = MODEL.scale, [MODEL[n] for n in range(7)]
SQUARES = [next(k for k in range(5000) if k * k >= n) for n in range(7)]

def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)

def halves(move):
    yield from move.tile

def halves_listed(move):
    return list(move.tile)

def unchanged(function):
    return function

@unchanged
def twice(n):
    return 2 * n
"""
HELD = "held = np.array([view.held(n) for n in range(7)]);"
MIXED_SUM = "Wrap each term in float(...)."
LOWS = "lows = [t.low for t in view.hand];"

# For each rewrite: what is refused, and the same once it is rewritten. `;` ends a line.
FUNCTIONS = {
    "Write np.sum(a * b). For a model, use a batch strategy.": (
        HELD + "return held @ REALS[:7]",
        HELD + "return np.sum(held * REALS[:7])",
    ),
    "Make it with dtype=float.": (
        "return np.array([move.cost if move.low else 0.5, 1])[0]",
        "return np.array([move.cost if move.low else 0.5, 1], dtype=float)[0]",
    ),
    "Wrap the number in float(...).": (
        HELD + "return (held * (move.cost if move.low else 0.5)).max()",
        HELD + "return (held * float(move.cost if move.low else 0.5)).max()",
    ),
    "Make a new array with np.where(condition, new, old).": (
        HELD + "held[held > 2] += 5;return held[move.shows]",
        HELD + "held = np.where(held > 2, held + 5, held);return held[move.shows]",
    ),
    "Change a copy, made with np.array(...).": (
        HELD + "part = held[:3];part += 1;return part.sum()",
        HELD + "part = np.array(held[:3]);part += 1;return part.sum()",
    ),
    lookups.WITHOUT_NUMPY: (
        HELD + "return np.sort(held)[-1]",
        HELD + "return sorted([count for count in held])[-1]",
    ),
    "Use math.exp, on one number at a time.": (
        HELD + "return np.exp(held)[move.shows]",
        HELD + "return [math.exp(count) for count in held][move.shows]",
    ),
    "Apply it to small whole numbers.": (
        "return math.gamma(1 + view.random())",
        "return math.gamma(1 + view.held(move.shows))",
    ),
    "Compute it beforehand, outside the function. To call a model, use a batch strategy.": (
        "return MODEL.scale * move.cost",
        "return TWO * move.cost",
    ),
    "Keep its numbers in a list, a dict or an array. For a model, use a batch strategy.": (
        "return MODEL[move.shows]",
        "return LOOKED_UP[move.shows]",
    ),
    "Use tuples, lists and the math module instead. To call a model, use a batch strategy.": (
        "return SimpleNamespace(cost=move.cost).cost",
        "return (move.cost,)[0]",
    ),
    "Start the name with at most one underscore.": ("return __BONUS", "return _BONUS"),
    "Check the arguments, or use a simpler form of the call.": (
        HELD + "return held.sum(axis=0)",
        HELD + "return held.sum()",
    ),
    "Remove it when you have finished debugging.": ("print(move);return 1", "return 1"),
    "Use a loop over a fixed range.": (
        "return depth(view.hand_size)",
        "return sum(n < view.hand_size for n in range(28))",
    ),
    "Return ints below 2**53, floats, or a tuple of them.": (
        "return [move.cost, move.low]",
        "return move.cost, move.low",
    ),
    "Use a for loop.": (
        "return 1 in (view.random() > 0.5 for n in range(3))",
        "for n in range(3):;  if view.random() > 0.5:;    return True;return False",
    ),
    "Rewrite it using only assignments, if, for and return.": (
        "cost = move.cost;del cost;return 1",
        "cost = move.cost;cost = None;return 1",
    ),
    "Use a for loop or a helper function.": (
        "return sum(n for t in view.hand if (n := t.low) > 1)",
        "total = 0;for t in view.hand:;  if (n := t.low) > 1:;    total += n;return total",
    ),
    "Slice a list instead.": (
        "return GRID[1, : move.low].sum()",
        "return sum(list(GRID[1])[: move.low])",
    ),
    "Pass the list itself.": (LOWS + "return max(0, *lows)", LOWS + "return max([0] + lows)"),
    "Index and slice instead.": (
        "first, *rest = view.hand;return first.low + len(rest)",
        "return view.hand[0].low + len(view.hand[1:])",
    ),
    "Change a copy. To remember things, use a class and set attributes of self.": (
        "SEEN.append(move.cost);return sum(SEEN)",
        "seen = list(SEEN);seen.append(move.cost);return sum(seen)",
    ),
    flow.SIMPLIFY: (
        "return sorted([view.held(t.low) + n for t in view.hand for n in range(9)])[move.cost]",
        "return min([view.held(t.low) + n for t in view.hand for n in range(9)])",
    ),
    "Use dict.get.": (
        "return defaultdict(lambda: 3)[move.low]",
        "return {}.get(move.low, 3)",
    ),
    "Index a list instead.": ("return next(view.hand).low", "return list(view.hand)[0].low"),
    "Use a step of 1, and multiply.": (
        "return sum(range(0, 2 * move.low, 2))",
        "return sum(2 * k for k in range(move.low))",
    ),
    "Make it a list first.": (
        HELD + "return next(reversed(held))",
        HELD + "return next(reversed(list(held)))",
    ),
    "Use a fixed size.": (
        "return len(list(itertools.combinations(move.tile, move.low)))",
        "return len(list(itertools.combinations(move.tile, 2)))",
    ),
    "Remove the type check.": ("return isinstance(view, object) and move.low", "return move.low"),
    "Index a list with an int.": (
        "return len('abcdefg'[: move.low])",
        "return [0, 1, 2, 3, 4, 5, 6][move.low]",
    ),
    "Build a new list.": (
        "row = [1, 2];row[:1] = [move.low];return sum(row)",
        "row = [1, 2];row = [move.low] + row[1:];return sum(row)",
    ),
    "Make it a list.": (
        "lows = (t.low for t in view.hand);return sum(lows) + sum(lows)",
        "lows = [t.low for t in view.hand];return sum(lows) + sum(lows)",
    ),
    "Loop over a copy.": (
        "row = [move.low];for n in row:;  row.append(n);return len(row)",
        "row = [move.low];for n in list(row):;  row.append(n);return len(row)",
    ),
    "Slice without one.": (LOWS + "return sum(lows[::2])", LOWS + "return sum(lows[:2])"),
    "Wrap the set in sorted(...).": (
        "return list({move.high, move.low})[0]",
        "return sorted({move.high, move.low})[0]",
    ),
    "Use small ints or tiles as keys.": (
        "return len({view.random(): 1})",
        "return len({move.tile: 1, move.low: 2})",
    ),
    "Use a tuple of numbers.": (
        "return frozenset(move.tile) in {(1, 2), (3, 4)}",
        "return tuple(move.tile) in {(1, 2), (3, 4)}",
    ),
    "Use one type.": ("return len({1.0, move.low})", "return len({1, move.low})"),
    "Use a dict.": (
        "return Counter({1: 0.5})[move.low]",
        "return {1: 0.5}.get(move.low, 0)",
    ),
    "Append to its entry instead.": (
        "by = defaultdict(list);by[move.low] = [1];return len(by[0])",
        "by = defaultdict(list);by[move.low].append(1);return len(by[0])",
    ),
    "Look the answer up in a list or a dict.": (
        "return next(k for k in range(5000) if k * k >= move.low)",
        "return SQUARES[move.low]",
    ),
    "Use == instead.": ("return move.low is move.high", "return move.low == move.high"),
    "Negate the key instead.": (
        "return sorted(move.tile, reverse=view.hand_size > 3)[0]",
        "return sorted(move.tile, key=lambda n: -n if view.hand_size > 3 else n)[0]",
    ),
    "Give every element the same kind of key.": (
        "return sorted([(move.low,), (move.high, 1)])[0]",
        "return sorted([(move.low, 0), (move.high, 1)])[0]",
    ),
    "Use a number or a tuple as the key.": (
        "return sorted(move.tile, key=lambda n: [n])[0]",
        "return sorted(move.tile, key=lambda n: (n,))[0]",
    ),
    "Use if and elif.": (
        "match move.low:;  case 0:;    return 9;  case low:;    return low",
        "if move.low == 0:;  return 9;return move.low",
    ),
    "Use a single return statement.": (
        "def made():;  n = 1;  if move.low:;    return lambda: n;  n = 2;  return lambda: n"
        ";return made()()",
        "def made():;  n = 1 if move.low else 2;  return lambda: n;return made()()",
    ),
    "Define it at the top level of the file.": (
        "@unchanged;def double(n):;  return 2 * n;return double(move.low)",
        "return twice(move.low)",
    ),
    "Put its statements after the try.": (
        "try:;  n = move.low;finally:;  k = 1;return n + k",
        "try:;  n = move.low;except ValueError:;  n = 0;k = 1;return n + k",
    ),
    "Import it at the top of the file.": (
        "import fractions;return fractions.Fraction(move.low, 3)",
        "return Fraction(move.low, 3)",
    ),
    "Return a list or a generator expression.": (
        "return sum(halves(move))",
        "return sum(halves_listed(move))",
    ),
    "Return the value instead. To remember things between turns, write a class.": (
        "n = 0;def add():;  nonlocal n;  n += move.low;add();return n",
        "n = 0;def added():;  return n + move.low;return added()",
    ),
    "Use a comprehension.": (
        "return len({1: move.low} | {2: 0})",
        "return len({k: v for part in ({1: move.low}, {2: 0}) for k, v in part.items()})",
    ),
    "Store a number or a tuple in it instead.": (
        "return [[n] for n in range(28)][view.hand_size][0]",
        "return [(n,) for n in range(28)][view.hand_size][0]",
    ),
    "Wrap it in int(...).": (
        "return view.held(move.low if move.low else 0.0)",
        "return view.held(int(move.low if move.low else 0.0))",
    ),
    "Use only the attributes that help(cfsim.View) lists.": (
        "return len(view.unseen_tiles)",
        "return view.unseen_count",
    ),
    "Wrap them in int(...).": (
        "return view.cost_of(ARRAY[move.low] % 7, 1)",
        "return view.cost_of(int(ARRAY[move.low] % 7), 1)",
    ),
    "Read view.events instead.": (
        "return len(view.after(move).events)",
        "return len(view.events) + 1",
    ),
}
# The attributes at first, and then what `choose` does before it returns.
CLASSES = {
    "Remember numbers, flags, tiles, and lists or sets of numbers, such as [0] * 19.": (
        ("self.last = None", "self.last = view"),
        ("self.last = None", "self.last = view.hand_size"),
    ),
    "Remember a copy.": (
        ("self.a = [0]", "self.a[0] += 1;self.b = self.a"),
        ("self.a = [0]", "self.a[0] += 1;self.b = list(self.a)"),
    ),
    "Use its attributes instead.": (
        ("self.n = 0", "self.n += 1;text = str(self)"),
        ("self.n = 0", "self.n += 1;parity = self.n % 2"),
    ),
    "Use an ordinary attribute.": (
        ("self.n = 0", "self.choose = None"),
        ("self.n = 0", "self.chosen = None"),
    ),
    "Check with `if` first, or use a list.": (
        ("self.seen = set()", "try:;  self.seen.add(6 // view.round);except Exception:;  pass"),
        ("self.seen = set()", "if view.round:;  self.seen.add(6 // view.round)"),
    ),
    "Wrap its keys in sorted(...).": (
        ("self.by = Counter()", "self.by[view.round] += 1;first = list(self.by)[0]"),
        ("self.by = Counter()", "self.by[view.round] += 1;first = sorted(self.by)[0]"),
    ),
}
# Only a trial finds these.
TRIED = {
    "Check with `if` first, use floats, or keep lists short.": (
        "try:;  return 9 // move.low;except ZeroDivisionError:;  return 0",
        "return 9 // move.low if move.low else 0",
    ),
    "Compute its result without the loop.": (
        "n = 50 * move.cost;while n > 6:;  n -= 1;return n",
        "return min(50 * move.cost, 6)",
    ),
}
if sums.COMPENSATES:
    FUNCTIONS[MIXED_SUM] = (
        "return sum([0.1 * move.low, 0.2, REALS[move.low]])",
        "return sum([0.1 * move.low, 0.2, float(REALS[move.low])])",
    )
WITHOUT_A_CASE = {
    MIXED_SUM,  # before Python 3.12
    "Index it with an int.",  # the compiler takes this advice itself
    "This is a bug in cfsim. Please report it.",
    "Define it in a file or a notebook cell, then reload the file or run the cell again.",
}


def _lines(statements, depth):
    return textwrap.indent(statements.replace(";", "\n"), "    " * depth) + "\n"


def function(body):
    return strategy_from(f"{EXTRAS}\ndef value(view, move):\n{_lines(body, 1)}")


def a_class(at_first, changes):
    return strategy_from(
        f"class choice:\n    def __init__(self):\n{_lines(at_first, 2)}"
        f"    def choose(self, view):\n{_lines(changes, 2)}        return view.moves[0]\n"
    )


def rewrite_for(strategy):
    obstacle = strategy.way(RULES, 2).obstacle
    return obstacle and obstacle.rewrite


@pytest.fixture
def without_machine_code(monkeypatch):
    """Stop once the code is written, which is when all but the trial's refusals are known."""

    def written(request, _choose, current):
        policies._policy_text(request, current)
        return policies._Compiled(policies.Policy(None), current.plan, None)

    monkeypatch.setattr(policies, "_tried", written)


@pytest.mark.slow
@pytest.mark.parametrize("rewrite", FUNCTIONS)
def test_a_function_compiles_once_it_is_rewritten(rewrite, without_machine_code):
    refused, rewritten = FUNCTIONS[rewrite]
    assert rewrite_for(function(refused)) == rewrite
    assert rewrite_for(function(rewritten)) is None


@pytest.mark.slow
@pytest.mark.parametrize("rewrite", CLASSES)
def test_a_class_compiles_once_it_is_rewritten(rewrite, without_machine_code):
    refused, rewritten = CLASSES[rewrite]
    assert rewrite_for(a_class(*refused)) == rewrite
    assert rewrite_for(a_class(*rewritten)) is None


@pytest.mark.slow
@pytest.mark.parametrize("rewrite", TRIED)
def test_what_fails_its_trial_passes_once_it_is_rewritten(rewrite):
    refused, rewritten = TRIED[rewrite]
    assert rewrite_for(function(refused)) == rewrite
    assert rewrite_for(function(rewritten)) is None


def test_every_rewrite_in_the_compiler_is_tested_here():
    found = set()
    for path in (ROOT / "cfsim" / "compiler").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and re.search(
                "RefusalError|super", ast.unparse(node.func)
            ):
                found |= {each.value for each in node.args[1:2] if isinstance(each, ast.Constant)}
    assert len(found) > 50
    assert found - {*FUNCTIONS, *CLASSES, *TRIED, *WITHOUT_A_CASE} == set()
