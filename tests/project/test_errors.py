"""An error carries the parameters that it names, and each front end spells them its own way."""

import ast
import pickle
import re

import pytest
from helpers import ROOT

import cfsim
from cfsim.cli.wording import in_options
from cfsim.errors import Argument, CfsimError

SERVES_THE_COMMAND_LINE = "cli", "serving.py", "request_limits.py"


def test_no_message_of_the_library_names_an_option():
    for path in (ROOT / "cfsim").rglob("*.py"):
        if set(path.parts) & set(SERVES_THE_COMMAND_LINE):
            continue
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and re.search("Error$|^notice", ast.unparse(node.func)):
                outside_commands = re.sub(r"`cfsim .*?`|command\(.*?\)", "", ast.unparse(node))
                assert not re.search(r"--[a-z]", outside_commands), (path, node.lineno)


@pytest.mark.parametrize(
    ("argument", "in_python", "as_option"),
    [
        (Argument("out"), "out=...", "--out"),
        (Argument("self_play", True), "self_play=True", "--self-play"),
        (Argument("ends", "6 4"), "ends='6 4'", '--ends "6 4"'),
        (Argument("opponents", [3, 5]), "opponents=[3, 5]", "--opponents 3,5"),
        (Argument("over", {"toes": [2, 3]}), "over={'toes': [2, 3]}", "--over toes=2,3"),
        (Argument("rules", {"toes": 2}), "rules={'toes': 2}", "--rule toes=2"),
        (Argument("rules", {"set": 12}), "rules={'set': 12}", "--set 12"),
    ],
)
def test_each_front_end_spells_a_parameter(argument, in_python, as_option):
    nested = CfsimError("In a file: ", CfsimError("Give ", argument, "."))
    error = pickle.loads(pickle.dumps(nested))
    assert str(error) == f"In a file: Give {in_python}."
    assert in_options(error) == f"In a file: Give {as_option}."
    assert error.arguments == [argument]


def test_the_example_in_an_error_works():
    with pytest.raises(CfsimError) as refused:
        cfsim.position(hand="11-3", ends="3 4 4 0")
    assert cfsim.position(hand="11-3", ends="3 4 4 0", **dict(refused.value.arguments)).moves


def test_users_text_that_looks_like_an_option_stays_as_typed():
    with pytest.raises(CfsimError, match="'--hand 3'"):
        cfsim.find_rules("--hand 3")
