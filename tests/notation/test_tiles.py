import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cfsim
from cfsim import Tile, parse_tiles

STYLES = "{}-{}", "[{}-{}]", "{} – {}", "{}/{}", "{}:{}", "{}|{}", "{} | {}", "[{}|{}]", "[{},{}]"
STYLES += "({}, {})", "{{{}, {}}}"
halves = st.integers(0, 18)


@settings(max_examples=200)
@given(
    st.lists(st.tuples(halves, halves, st.sampled_from(STYLES))),
    st.sampled_from([" ", ",", ", ", ";", "\n", "\r\n", "\t"]),
)
def test_any_mix_of_styles(written, separator):
    text = separator.join(style.format(a, b) for a, b, style in written)
    assert parse_tiles(text, 18) == [Tile.of(a, b) for a, b, _ in written]


@settings(max_examples=300)
@given(st.text() | st.text("0123456789-|[](), doubleix"))
@pytest.mark.slow
def test_any_text_is_read_or_refused_in_words(text):
    try:
        found = parse_tiles(text)
    except cfsim.CfsimError as error:
        assert str(error).endswith(".")
    else:
        assert parse_tiles(" ".join(map(str, found))) == found


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[2|4][5|5]", "4-2 5-5"),
        ("64 07", "6-4 7-0"),
        ("[64, 32]", "6-4 3-2"),
        ("two-five, double-blank; Double 9 and double sixes", "5-2 0-0 9-9 6-6"),
        ("\U0001f031\U0001f061 \U0001f06b\U0001f03a", "0-0 6-6 1-1 2-1"),
        ([[6, 4], (1, 3), "2-2", 64], "6-4 3-1 2-2 6-4"),
        ("９－４", "9-4"),
    ],
)
def test_other_ways(written, expected):
    assert " ".join(map(str, parse_tiles(written))) == expected


@pytest.mark.parametrize(
    ("written", "highest", "message"),
    [("10-3", 9, "no 10-3"), ("64", 12, "ambiguous"), ("9-4 6", 9, "'6'"), ("9-4-3", 9, "'-3'")],
)
def test_refusals(written, highest, message):
    with pytest.raises(cfsim.CfsimError, match=message):
        parse_tiles(written, highest)
