import copy
import math
import multiprocessing
import pickle
import random
import zlib

import numpy as np
import pytest
from helpers import fast_and_plain

import cfsim
from cfsim import features
from cfsim.errors import notice_once

SHORT = cfsim.Rules(set=6)
LIKING = [3, 1, 4, 1, 5, 9, 2]
LIKING_ARRAY, MIXED, EVENS = np.array(LIKING), [3, 1.5, 4, 1, 5, 9, 2], {0, 2, 4, 6}
SCALE = 1


def helper(view, n):
    if view.unseen(n) > 3:
        return -view.unseen(n)
    return max(view.held(n), view.open_ends(n))


@cfsim.strategy
def five_lines(view, move, weight=4.0):
    return move.cost + weight * view.held(move.shows)


def every_name(view, move):
    mixed = view.tiles_of(move.low) + view.score_of(-1) + view.foot + view.toes_left + view.round
    mixed += view.hand_size + view.hand_cost + view.doubles_held + view.yard_size + view.seat
    mixed += view.unseen_cost + view.unseen_count + view.rounds_left + view.finish_penalty
    mixed += view.fewest_opponent_tiles + view.players + view.highest + view.toes
    mixed += 2 * view.lacks(1, move.shows) + 3 * view.still_lacks(2, move.high)
    mixed += view.holds(move.low, 2) + view.is_unseen(3, move.covers) + view.cost_of(1, move.low)
    mixed += view.replies(move.covers, move.shows) + view.follow_ups(move.covers, move.shows)
    return mixed * (move.cost + move.covers) % 11 + view.random()


def branches(view, move, depth=3):
    if move.is_double and view.yard_size:
        return 1, view.random() + view.random()
    total = sum(helper(view, n) for n in range(depth)) * move.low + helper(view, move.shows)
    return 0, total / 3 + five_lines(view, move, weight=2.0) + features.variety(view, move)


def loops(view, move, weight=0.5):
    rest, steps = move.cost, 0
    while rest > 1:
        rest, steps = rest // 2, steps + 1
    sharing = sum(
        [tile.is_double + (move.shows in tile) for tile in view.hand if tile != move.tile]
    )
    value = weight * math.sqrt(sharing) + steps + LIKING[move.low] + helper(view, move.covers)
    return move.is_double is True, value + every_name(view, move) + five_lines(view, move)


def generators(view, move):
    has_double = any(t.is_double and view.unseen(t.high) > 2 for t in view.hand)
    is_light = all(t.high < 6 for t in view.hand)
    sharing = sum(1 for t in view.hand if move.shows in t) + max(t.low for t in view.hand)
    return (move.cost + 3 * has_double + 5 * is_light) * sharing % 7


def arithmetic(view, move, *, scale=2):
    unseen, value = view.unseen(move.shows), MIXED[move.low] + (move.high in EVENS)
    value += 2**-unseen + (move.cost + 1) ** -1 + 0.9**unseen + LIKING[move.low**2 % 7]
    value += math.comb(unseen, 2) / math.factorial(move.low) + math.log(move.cost, 3)
    return int(value * scale) + (1 << move.low), (value, 0)


def big_numbers(view, move):
    return 10**move.cost % 7


def rare_big_numbers(view, move):
    return (1 << 70 * (view.hand_size == 2 and move.cost == 50)) % 7


def adds_numpy_bools(view, move):
    return (LIKING_ARRAY[move.shows] > 1) + (LIKING_ARRAY[move.covers] > 1)


def stops_early(view, move):
    return any(view.random() < 0.5 for _ in view.hand) + view.random()


def uses_a_library(view, move):
    return zlib.crc32(b"tile", move.cost)


def prints(view, move):
    print(end="")
    return move.low


@pytest.fixture(autouse=True)
def fresh_notices():
    notice_once.cache_clear()


def both_ways(strategy):
    table = [strategy, "greedy*2"]
    fast, plain = fast_and_plain(table, 18, seed=1, rules=SHORT)
    assert fast.rounds.equals(plain.rounds)
    return fast._source.backend().is_quick or None


@pytest.mark.parametrize(
    "strategy",
    [
        five_lines,
        every_name,
        branches,
        pytest.param(loops, marks=pytest.mark.slow),
        generators,
        pytest.param(arithmetic, marks=pytest.mark.slow),
        big_numbers,
        adds_numpy_bools,
    ],
)
@pytest.mark.slow
def test_branches_loops_math_and_lists_compile(strategy):
    assert both_ways(strategy)


@pytest.mark.slow
def test_a_rare_number_past_64_bits_is_exact():
    table = [rare_big_numbers, "greedy*2"]
    fast, plain = fast_and_plain(table, 90, seed=1, rules=SHORT)
    assert fast.rounds.equals(plain.rounds)


@pytest.mark.slow
def test_a_generator_that_draws_on_chance_is_not_read_further_than_python_would():
    assert both_ways(stops_early)


@pytest.mark.parametrize(("strategy", "cause"), [(uses_a_library, "crc32"), (prints, "print()")])
def test_the_rest_run_as_python_after_one_notice(strategy, cause, capsys):
    assert both_ways(strategy) is None
    cfsim.simulate([strategy, "greedy*2"], 3, rules=SHORT)
    (notice,) = [line for line in capsys.readouterr().err.splitlines() if "as Python" in line]
    assert cause in notice
    assert f"test_users_code.py, line {strategy.__code__.co_firstlineno + 1}" in notice


def test_a_class_has_memory_for_one_seat_of_one_game():
    instances = []

    class Counting:
        def __init__(self, stride=1):
            self.rounds = set()
            instances.append(self)

        def choose(self, view):
            assert view.round >= max(self.rounds, default=0)
            self.rounds.add(view.round)
            return view.moves[0]

    ours = cfsim.simulate([Counting, Counting, "doubles-first"], 6, seed=1, rules=SHORT)
    assert len(instances) >= 12  # and more for the games that are played twice
    assert ours.games.score.equals(
        cfsim.simulate("greedy*2,doubles-first", 6, seed=1, rules=SHORT).games.score
    )


def test_a_function_is_not_called_when_there_is_one_move():
    def strict(view, move):
        return 1 // (view.hand_size - 1 + (view.toes_left == 0))

    assert cfsim.simulate([strict, "greedy"], 2000, seed=1, rules=SHORT).game_count == 2000


def divides(view, move):
    return move.cost / view.yard_size


def indexes(view, move):
    return LIKING[move.cost]


def overreaches(view, move):
    return view.held(move.shows + 1)


def gives_nan(view, move):
    return 1, math.inf * view.yard_size


def gives_nothing(view, move):
    move.cost  # noqa: B018


def discards(view, move):
    view.hand.pop()
    return move.cost


def takes_log(view, move):
    return max(0, math.log(view.hand_size + view.unseen_count - 4))


def misspells(view, move):
    return view.hand_sise


class Cheats:
    def choose(self, view):
        return cfsim.Move(6, 6, 12, True, 6, 6)


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        (divides, "ZeroDivisionError"),
        (indexes, "IndexError"),
        (overreaches, "no number 7"),
        (gives_nan, "nan"),
        (gives_nothing, "as None"),
        (discards, "AttributeError"),
        (takes_log, "ValueError"),
        (misspells, "Did you mean 'hand_size'"),
        (Cheats, "not in view.moves"),
    ],
)
@pytest.mark.slow
def test_a_failure_names_the_line_the_position_and_the_replay(strategy, cause):
    with pytest.raises(cfsim.StrategyError) as failure:
        cfsim.simulate(["greedy", strategy, "doubles-first"], 3000, seed=5, rules=SHORT)
    message = str(failure.value)
    for part in strategy.__name__, cause, "test_users_code.py, line", "hand", "cfsim.replay(":
        assert part in message
    assert "seed=5, rules={'set': 6})" in message


def imports_chance(view, move):
    import numpy

    return numpy.random.uniform()


GENERATOR = np.random.default_rng(0)


@pytest.mark.parametrize(
    "strategy",
    [
        lambda view, move: random.random(),
        lambda view, move: np.random.rand(),
        lambda view, move: GENERATOR.random(),
        imports_chance,
        type("Dicey", (), {"choose": lambda self, view: random.choice(view.moves)}),
    ],
)
def test_other_sources_of_chance_are_pointed_to_the_view(strategy):
    with pytest.raises(cfsim.CfsimError, match=r"view\.random\(\)"):
        cfsim.simulate([strategy, "greedy"], 2)


def scaled(view, move):
    return SCALE * move.cost


@pytest.mark.slow
def test_a_changed_global_never_runs_the_old_code_nor_changes_old_rows(monkeypatch):
    def run(strategy):
        return cfsim.simulate([strategy, "doubles-first"], 200, seed=1, rules=SHORT)

    before, as_greedy = run(scaled), run("greedy").games.score
    assert run(scaled).games.score.equals(as_greedy)
    monkeypatch.setitem(globals(), "SCALE", -1)
    assert run(scaled).games.score.equals(run(lambda view, move: -move.cost).games.score)
    assert before.games.score.equals(as_greedy)
    with pytest.raises(cfsim.CfsimError, match="has changed"):
        before.replay(0)


def test_two_lambdas_on_a_line_are_two_entrants():
    result = cfsim.simulate([lambda v, m: m.cost, lambda v, m: -m.cost], 2, rules=SHORT)
    assert list(result.summary().index) == ["lambda", "lambda #2"]


def test_a_result_of_built_ins_can_be_pickled():
    result = cfsim.simulate("greedy,block-with-chickie:keep=1", 20, seed=1)
    assert pickle.loads(pickle.dumps(result)).games.equals(result.games)


def test_parameters_show_in_the_label_and_floats_compile_nothing():
    changed = five_lines.with_params(weight=2)
    assert (changed.label, five_lines.label) == ("five_lines:weight=2.0", "five_lines")
    assert changed.policy(SHORT, 3).code is five_lines.policy(SHORT, 3).code
    with pytest.raises(cfsim.CfsimError, match="Did you mean 'weight'"):
        five_lines.with_params(wait=1)


def label_and_choice(strategy):
    return strategy.label, strategy.choose(cfsim.Game(seed=1).view())


@pytest.mark.slow
def test_a_decorated_function_can_be_sent_to_a_pool():
    sent = [five_lines, five_lines.with_params(weight=-9)]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        returned = pool.map(copy.copy, sent)
    assert list(map(label_and_choice, returned)) == list(map(label_and_choice, sent))
    assert returned[0].stored() == five_lines.stored()


def test_a_decorated_class_can_be_called_and_derived_from():
    @cfsim.strategy
    class Nth:
        def __init__(self, place=0):
            self.place = place

        def choose(self, view):
            return view.moves[self.place]

    class Last(Nth):
        def __init__(self):
            super().__init__(-1)

    view = cfsim.position(hand="9-4 6-6 3-0", ends="6 4 0")
    assert Nth(-1).label == Nth(place=-1).label == "Nth:place=-1"
    assert Nth(-1).choose(view) == cfsim.strategy(Last).choose(view) == view.moves[-1]
    with pytest.raises(cfsim.CfsimError, match="Nth has 1 parameter, but was given 2 values"):
        Nth(1, 2)
