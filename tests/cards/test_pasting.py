from itertools import pairwise

import pytest

import cfsim
from cfsim.cards.card import Card
from cfsim.cards.lines import Line, all_features
from cfsim.cards.standard import standard_card
from cfsim.experiments.fitting.ablation import MeasuredLine
from cfsim.reports.cards import lines_grid
from cfsim.stats.intervals import Estimate

PRINTED = """The card
line                                                            points a game           wins in 100
------------------------------------------------------  ---------------------  --------------------
1. Holding over six tiles, close a number of which you      +7.8 [+6.8, +8.8]     +3.5 [+3.0, +4.1]
   keep a tile.
2. Do not play one of your last two tiles of a number   +98.9 [+97.7, +100.2]  +27.7 [+27.2, +28.3]
   whose double is unplayed.
3. Play a double.                                           +0.1 [-0.1, +0.3]     +0.0 [-0.2, +0.2]
"""


@pytest.mark.parametrize(
    "form",
    [
        *["1. {}", "12) {}", "(3) {}", "1.{}", "#1 {}", "a) {}", "Line 2: {}", "- [ ] {}"],
        *["- {}", "* {}", "• {}", "– {}", "> 1. **{}**", '    "{}",', "“{}”", "| {} |"],
        *["A rule of thumb: {}", "{} Worth +8.2 [+7.9, +8.4] points a game.", "{}    2   5.4"],
    ],
)
def test_a_line_reads_as_it_is_printed_or_pasted(form):
    for sentence in "Play a double.", standard_card("points", 2).sentences[1]:
        assert cfsim.card([form.format(sentence)]).description == sentence


def test_a_printed_table_reads_with_its_wrapped_lines():
    assert [line.short_form for line in Card.read([PRINTED]).lines] == [
        "Holding over six tiles, close a number of which you keep a tile.",
        "Do not play one of your last two tiles of a number whose double is unplayed.",
        "Play a double.",
    ]


def test_a_table_of_full_sentences_reads_back():
    card = standard_card("points", 2)
    gain = Estimate(1.5, 1.0, 2.0)
    grid = lines_grid([MeasuredLine(gain, gain, text) for text in card.sentences], "The card", [])
    assert Card.read([str(grid)]) == card


def test_no_clean_line_is_changed_or_joined_to_the_next():
    lines = [*standard_card("pocket", 2).lines, *standard_card("pocket", 4).lines]
    for pair in pairwise(lines):
        assert Card.read(str(line).rstrip(".") for line in pair).lines == pair
    for feature in all_features():
        line = Line(feature, -12, has_points=True)
        assert Card.read([str(line)]).lines == (line,)


def test_an_unknown_line_is_still_refused():
    with pytest.raises(cfsim.CfsimError, match="'Play a dubble.' .* nearest is 'Play a double.'"):
        cfsim.card(["1. Play a dubble."])
