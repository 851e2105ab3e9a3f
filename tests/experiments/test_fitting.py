"""Each step of fitting a card, against an answer that is worked out in another way."""

import numpy as np
import pytest
from helpers import views

import cfsim
from cfsim.cards.card import Card
from cfsim.cards.lines import line_from, reworded
from cfsim.cards.outlook import outlook_of
from cfsim.experiments.driver import Driver
from cfsim.experiments.fitting import example_positions
from cfsim.experiments.fitting.ablation import measured_lines
from cfsim.experiments.fitting.labelled_choices import TOP_RATING, LabelledChoices, labelled_choices
from cfsim.experiments.fitting.racing import Evaluator
from cfsim.experiments.fitting.screening import Proposal, Screener
from cfsim.experiments.fitting.search import CardSearch, SearchBudget
from cfsim.game import chance
from cfsim.runs.match import Match
from cfsim.strategies.kinds.cards import CardStrategy

QUICK = cfsim.find_rules("quick")
GREEDY = cfsim.find_strategy("greedy")
DOUBLE = "Play a double."
NO_DOUBLE = "Do not play a double."
CLOSE = reworded("Close a number.")
SHOW = reworded("Show a number whose double you keep.")
IDLE = "Play the highest-scoring tile."  # as a last line, it only repeats the tie-break


def card(*sentences):
    return Card.read(sentences)


@pytest.fixture
def driver():
    made = Driver({"seed": 1, "rules": QUICK, "threads": 1})
    with made.working():
        yield made


def margin(player, games, seed):
    result = cfsim.simulate([player, "greedy"], games, rules=QUICK, seed=seed)
    own, other = result.games.groupby("strategy", observed=True).score.mean()[["card", "greedy"]]
    return other - own


def test_a_budget_buys_as_many_passes_as_leave_each_race_large_enough():
    # Five lines take 5 * (1 + passes) + 2 races, and a race should have 140,000 games.
    assert SearchBudget(5, False, 22 * 140_000).with_affordable_passes().passes == 3
    assert SearchBudget(5, False, 22 * 140_000 - 1).with_affordable_passes().passes == 2
    assert SearchBudget(5, False, 10).with_affordable_passes().passes == 1


def test_a_budget_shrinks_for_longer_games_but_never_grows():
    budget = SearchBudget(5, False, 100_000)
    assert budget.for_rules(cfsim.Rules(set=12)).games == round(100_000 * (10 * 55) / (13 * 91))
    assert budget.for_rules(QUICK).games == 100_000


def test_a_card_is_evaluated_as_a_plain_run_would_score_it(driver):
    seed = Evaluator(driver, [[GREEDY]]).new_seed()
    [by_deal] = Evaluator(driver, [[GREEDY]]).margins([card(DOUBLE)], games=40)
    assert len(by_deal) == 20
    assert by_deal.mean() == pytest.approx(margin(cfsim.card(DOUBLE), 40, seed))


def test_a_race_finds_the_stronger_card_and_penalises_a_line_that_does_nothing(driver):
    challengers = [card(NO_DOUBLE), card(DOUBLE, IDLE), card(DOUBLE)]
    winner, lead = Evaluator(driver, [[GREEDY]]).race(Card(), challengers, games=4000)
    assert winner == card(DOUBLE)
    assert lead.mean() > 0


def test_a_lines_gain_is_the_difference_between_two_plain_runs(driver):
    (double, idle), whole = measured_lines(driver, card(DOUBLE, IDLE), [GREEDY], deals=50)
    seed = chance.sub_seed(1, 2)
    expected = margin(cfsim.card(DOUBLE), 100, seed) - margin(cfsim.card(IDLE), 100, seed)
    assert double.gain.value == whole.gain.value == pytest.approx(expected)
    assert idle.gain.value == 0


@pytest.mark.slow
def test_choices_are_labelled_with_the_teachers_move():
    match = Match.seat([CardStrategy(Card()), GREEDY], QUICK, 1, apart=1)
    choices = labelled_choices(match, cfsim.find_strategy("doubles-first"), GREEDY, most_games=40)
    assert len(choices.counts) > 50
    for start, count in zip(choices.starts, choices.counts, strict=True):
        moves = slice(start, start + count)
        is_double = choices.outlook.doubled[moves] != 0
        # Moves come in greedy's order, so doubles-first takes the first double, or the first move.
        assert np.flatnonzero(choices.rating[moves] == TOP_RATING).tolist() == [is_double.argmax()]
        assert np.flatnonzero(choices.is_default[moves]).tolist() == [0]


@pytest.fixture(scope="module")
def taught():
    """Positions from the readable game, labelled by a teacher who follows two lines."""
    teacher = cfsim.card([DOUBLE, CLOSE])
    positions = views(150, every=1)
    pairs = [(view, move) for view in positions for move in view.moves]
    best = {id(view): teacher.choose(view) for view in positions}
    choices = LabelledChoices(
        rules=positions[0].rules,
        counts=np.array([len(view.moves) for view in positions]),
        facts=np.array([outlook_of(view, move).facts() for view, move in pairs]).T,
        rating=np.array([TOP_RATING - (move != best[id(view)]) for view, move in pairs]),
        is_default=np.array([move == view.moves[0] for view, move in pairs]),
    )

    def agreements(candidate):
        return sum(CardStrategy(candidate).choose(view) == best[id(view)] for view in positions)

    return Screener(choices), agreements


@pytest.mark.parametrize(("known", "missing", "place"), [(DOUBLE, CLOSE, 1), (CLOSE, DOUBLE, 0)])
@pytest.mark.slow
def test_screening_proposes_the_teachers_missing_line_first(known, missing, place, taught):
    screener, agreements = taught
    proposals = list(screener.proposals(card(known), has_points=False))
    assert proposals[0] == Proposal(line_from(missing), place)
    for proposal in proposals[1], proposals[-1]:
        assert agreements(card(known).with_line(*proposal)) > agreements(card(known))


def test_screening_proposes_nothing_for_the_teachers_own_card(taught):
    screener, _ = taught
    assert list(screener.proposals(card(DOUBLE, CLOSE), has_points=False)) == []


class KnownMargins:
    """Stands in for play: a card's margin is the sum of fixed amounts for its lines."""

    def __init__(self, amounts):
        self.amounts = amounts

    def margin(self, candidate):
        return sum(self.amounts[line] for line in set(candidate.sentences))

    def margins(self, cards, games):
        return np.array([[self.margin(each)] * 64 for each in cards], float)

    def race(self, incumbent, challengers, games):
        winner = max([incumbent, *challengers], key=self.margin)
        return winner, np.array([self.margin(winner) - self.margin(incumbent)])


def searched(amounts, budget, start=()):
    class EveryLineProposed(CardSearch):
        def _proposals(self, card):
            return [Proposal(line_from(line), len(card.lines)) for line in amounts]

    steps = []
    search = EveryLineProposed(KnownMargins(amounts), budget, GREEDY, GREEDY, steps.append)
    search.history = [card(*start)]
    return search.run().sentences, sum(steps)


def test_the_search_adds_the_best_lines_and_takes_as_many_steps_as_it_budgeted():
    budget = SearchBudget(2, False, 1000, passes=1)
    assert searched({SHOW: 1, CLOSE: 3, DOUBLE: 9}, budget) == ([DOUBLE, CLOSE], budget.races)


def test_the_search_replaces_a_weak_line_and_removes_a_useless_one():
    revising = SearchBudget(1, False, 1000, passes=1)
    assert searched({SHOW: 1, DOUBLE: 9}, revising, start=[SHOW])[0] == [DOUBLE]
    only_pruning = SearchBudget(2, False, 1000, target_gain=0)
    assert searched({SHOW: 0, DOUBLE: 9}, only_pruning, start=[SHOW, DOUBLE])[0] == [DOUBLE]


def test_the_search_stops_at_its_target():
    budget = SearchBudget(3, False, 1000, target_gain=8)
    assert searched({SHOW: 1, CLOSE: 3, DOUBLE: 9}, budget)[0] == [DOUBLE]


def test_the_search_stops_once_a_pass_gains_less_than_its_tolerance():
    amounts = {SHOW: 1, CLOSE: 3, DOUBLE: 9}
    budget = SearchBudget(2, False, 1000, passes=4, tolerance=0.02)
    assert searched(amounts, budget) == ([DOUBLE, CLOSE], budget._replace(passes=1).races)
    assert searched(amounts, budget._replace(tolerance=None))[1] == budget.races


def test_an_example_is_a_position_in_which_its_line_changes_the_move(monkeypatch):
    monkeypatch.setattr(example_positions, "_MOST_CHOICES", 300)
    double, idle = example_positions.examples_for(card(DOUBLE, IDLE), QUICK, 2, seed=1)
    view = cfsim.position(hand=double.hand, ends=double.ends, rules=QUICK)
    assert double.a == str(cfsim.find_strategy("doubles-first").choose(view))
    assert double.b == str(GREEDY.choose(view)) != double.a
    assert idle is None
