import operator
import re

import pytest
from helpers import views

import cfsim
from cfsim.cards.lines import MOST_WORDS, Feature, Line, all_features, line_from
from cfsim.cards.outlook import outlook_of
from cfsim.cards.vocabulary import CONDITIONS, DOUBLE_TESTS, HAND_TESTS, SUPPLY_TESTS

# 5-5 and 0-0 are unseen, 3-3 and 9-9 are played, and 6-6 is in the hand.
VIEW = cfsim.position(
    hand="6-6 6-5 6-2 5-3 4-0 8-4 2-1",
    ends="6 5 4 4 3 1",
    played="9-9 9-6 9-5 9-4 9-3 3-3 4-3 3-2 3-1 6-1 6-0 6-3 7-6",
    opponents=7,
    yard=2,
)


def followed_best(sentence):
    line = line_from(sentence)
    values = {str(move): line.value(outlook_of(VIEW, move)) for move in VIEW.moves}
    return {move for move, value in values.items() if value == max(values.values())}


def all_but(*moves):
    return set(map(str, VIEW.moves)) - set(moves)


@pytest.mark.parametrize(
    ("sentence", "moves"),
    [
        ("Play a double.", {"6-6 on 6"}),
        ("Play a low-scoring double.", all_but()),
        ("Play the lowest-scoring tile.", {"2-1 on 1"}),
        ("Play a tile that costs 12 or more.", {"6-6 on 6", "8-4 on 4"}),
        ("Open a new number.", {"6-2 on 6", "4-0 on 4", "8-4 on 4", "2-1 on 1"}),
        ("Close a number whose double is unseen.", {"6-5 on 5", "5-3 on 5", "2-1 on 1"}),
        ("Do not leave a blank open when 0-0 is unseen.", all_but("4-0 on 4")),
        ("Do not play on a number whose double you keep.", all_but("6-5 on 6", "6-2 on 6")),
        ("Play your last tile of a number whose double is played.", {"5-3 on 5", "5-3 on 3"}),
        ("Show a number of which you keep two or more.", {"6-6 on 6", "6-5 on 5"}),
        ("Show a number of which under three are unseen.", {"6-6 on 6", "6-5 on 5"}),
        ("Leave the most ends of numbers whose double you keep.", {"6-5 on 5"}),
        ("Holding under seven tiles, play a double.", all_but()),
        ("Unless somebody holds fewer, play a double.", {"6-6 on 6"}),
    ],
)
def test_a_line_means_what_it_says(sentence, moves):
    assert followed_best(sentence) == moves


@pytest.mark.parametrize(
    ("sentence", "moves"),
    [
        (
            "Cover an end whose number shows on no other end (a double counts, but filling a toe "
            "does not).",
            all_but("4-0 on 4", "8-4 on 4"),
        ),
        (
            "Do not play your last or second-last tile with a number if that number's double is "
            "still unplayed after your move (your own doubles count).",
            {"6-6 on 6"},
        ),
        ("when you hold six tiles or fewer play a double", all_but()),
        ("When you hold seven or more tiles, play a double.", {"6-6 on 6"}),
    ],
)
def test_a_full_sentence_means_what_it_says(sentence, moves):
    assert followed_best(sentence) == moves


def test_each_test_counts_the_same_in_full_as_in_short():
    amounts = {"no": 0, "one": 1, "two": 2, "three": 3, "four": 4}
    checked = 0
    for part, tests in ("hand", HAND_TESTS), ("supply", SUPPLY_TESTS):
        for words in filter(lambda words: words and "more than" not in words, tests):
            full = str(Line(Feature("tile", **{part: words}), 1))
            limit, amount = re.search(r"(least |most |)(no|one|two|three|four) tile", full).groups()
            compare = {"least ": operator.ge, "most ": operator.le, "": operator.eq}[limit]
            for move in VIEW.moves:
                after = VIEW.after(move)
                for n in range(10):
                    own = after.held(n) if "you will have" in full or "your own" in full else 0
                    others = 0 if "you will have" in full else after.unseen(n)
                    assert compare(own + others, amounts[amount]) == passes(words, after, n), full
            checked += 1
    assert checked == 16


def test_points_are_counted_as_the_sentence_says():
    card = cfsim.card(
        [
            "Add 1 for each point on the tile.",
            "Take off 2 for each point on an unseen double of an open number.",
        ]
    )
    points = {str(move): card(VIEW, move)[0] for move in VIEW.moves}
    assert points["6-5 on 5"] == 11 - 2 * (8 + 2)
    assert points["4-0 on 4"] == 4 - 2 * (10 + 8 + 2 + 50)


def passes(words, after, n):
    """Read a test's words, and count on the view after the move."""
    amounts = {"no": 0, "a": 1, "one": 1, "two": 2, "three": 3, "four": 4}
    kept, unseen = after.held(n), after.unseen(n)
    if "double" in words:
        places = {"unseen": after.is_unseen(n, n), "keep": after.holds(n, n)}
        places |= {"unplayed": any(places.values()), "played": not any(places.values())}
        return places[words.split()[-1]] and ("high" not in words or after.cost_of(n, n) >= 10)
    if "more than" in words:
        return kept > unseen
    count = kept if "keep" in words else unseen if "unseen" in words else kept + unseen
    [amount] = [amounts[word] for word in words.split() if word in amounts]
    if "under" in words:
        return count < amount
    return count >= amount if "or more" in words or "a tile" in words else count == amount


@pytest.mark.slow
def test_every_test_picks_the_numbers_that_its_words_name():
    tables = {"double": DOUBLE_TESTS, "hand": HAND_TESTS, "supply": SUPPLY_TESTS}
    for view in [*views(8, 3), *views(3, 2, cfsim.Rules(set=18))]:
        for move in view.moves:
            after = view.after(move)
            for part, tests in tables.items():
                for words in filter(None, tests):
                    found = Feature("numbers", **{part: words}).numbers(outlook_of(view, move))
                    named = [n for n in range(view.highest + 1) if passes(words, after, n)]
                    assert found == sum(1 << n for n in named), words


def test_every_sentence_is_short_and_reads_back_as_its_own_line():
    conditions = list(CONDITIONS)
    lines = [
        Line(feature, weight, conditions[number % len(conditions)], has_points=abs(weight) > 1)
        for number, feature in enumerate(all_features())
        for weight in (1, -1, 30, -5)
    ]
    with_sentences = [line for line in lines if line.has_sentence]
    assert len(with_sentences) > 2000
    assert max(len(line.short_form.split()) for line in with_sentences) == MOST_WORDS
    for line in with_sentences:
        assert line_from(str(line)) == line_from(line.short_form) == line


@pytest.mark.parametrize(
    ("earlier", "current"),
    [
        ("Play the dearest tile.", "Play the highest-scoring tile."),
        ("PLAY THE CHEAPEST TILE", "Play the lowest-scoring tile."),
        ("Do not play a cheap double.", "Do not play a low-scoring double."),
        ("Add 5 for playing a dear double.", "Add 5 for playing a high-scoring double."),
        (
            "Close a number whose double is dear and unseen.",
            "Close a number whose double is high-scoring and unseen.",
        ),
    ],
)
def test_an_earlier_wording_reads_as_the_current_one(earlier, current):
    assert line_from(earlier).short_form == current


def test_a_line_reads_as_people_type_it():
    assert line_from("play the highest scoring tile") == line_from("Play the highest-scoring tile.")
    clean = line_from("Holding over six tiles, do not play a double.")
    assert line_from("  holding over SIX tiles don’t  play a double") == clean


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [
        ("play doubles", "Play a double."),
        ("Take off 5 for each open number whose double is hidden", "double is unseen."),
        (
            "With over 6 tiles, play a high-scoring double",
            "Holding over six tiles, play a high-scoring double.",
        ),
    ],
)
@pytest.mark.slow
def test_an_unknown_line_gets_the_nearest_known_one(typed, nearest):
    with pytest.raises(cfsim.CfsimError, match=f"The nearest is '.*{nearest}'"):
        line_from(typed)
