import pytest

from cfsim.errors import CfsimError
from cfsim.files.settings import json_in, read_toml, toml_in
from cfsim.files.text import read_text

SETTINGS = {"toes": 2, "hand_size": 9, "draw": "until-fits"}
TOML = '# café rules\nToes = 2\nhand-size = 9\ndraw = "until-fits"\n'
JSON = '{\n "Toes": 2,\n "hand-size": 9,\n "draw": "until-fits"\n}\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_valid_file_reads_however_it_was_saved(encoding, line_end, tmp_path):
    path = tmp_path / "ours"
    path.write_bytes(TOML.replace("\n", line_end).encode(encoding))
    assert read_toml(path) == SETTINGS
    path.write_bytes(JSON.replace("\n", line_end).encode(encoding))
    assert json_in(read_text(path), path) == SETTINGS


def refusal(read, text):
    with pytest.raises(CfsimError) as failure:
        read(text, "ours")
    message = str(failure.value)
    assert "\n" not in message
    return message


@pytest.mark.parametrize("after", ["", "\n", "\nset = 6\n"])
@pytest.mark.parametrize(
    "line",
    ["draw = until-fits", "draw = “one”", "hand size = 9", "hand_size = 09", "toes = 3", "draw"],
)
def test_broken_toml_is_refused_at_its_line(line, after):
    message = refusal(toml_in, f"# ours\ntoes = 2\n{line}{after}")
    assert message.startswith(f"ours is not TOML at line 3, '{line}': ")


def test_a_character_that_cannot_be_seen_is_spelt_out():
    assert r"line 1, 'toes\xa0= 2'" in refusal(toml_in, "toes\u00a0= 2")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('{\n// mine\n"toes": 2}', "line 2, '// mine'"),
        ('{\n"toes": 2,}', """line 2, '"toes": 2,}'"""),
        ("{\n“toes”: 2}", "line 2, '“toes”: 2}'"),
        ('{\n\n"toes": "2', """line 3, '"toes": "2'"""),
        ("", "line 1"),
    ],
)
def test_broken_json_is_refused_at_its_line(text, place):
    assert refusal(json_in, text).startswith(f"ours is not JSON at {place}: ")


def test_a_long_line_is_quoted_round_its_mistake():
    message = refusal(json_in, '{"a": [' + "1, " * 500 + "oops" + ", 1" * 500 + "]}")
    assert "1, oops, 1" in message
    assert len(message) < 200


@pytest.mark.parametrize(
    "text",
    ['{"toes": 2, "toes": 3}', '{"toes": 2, "Toes": 3}', '{"rules": {"toes": 2, "toes": 3}}'],
)
def test_a_repeated_key_is_refused(text):
    assert "sets 'toes' twice" in refusal(json_in, text)


def test_a_number_that_python_will_not_read_is_refused():
    digits = "1" * 5000
    assert "thousands of digits" in refusal(toml_in, f"toes = {digits}")
    assert "thousands of digits" in refusal(json_in, f'{{"toes": {digits}}}')
