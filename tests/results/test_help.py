"""What `help()` says about results is complete."""

import inspect
import subprocess
import sys

import pytest

import cfsim

HOW = {"seed": 1, "rules": "quick"}
RESULTS = {
    "result": lambda: cfsim.simulate("greedy,random,doubles-first", 30, **HOW),
    "comparison": lambda: cfsim.compare("greedy", "random", **HOW),
    "sweep": lambda: cfsim.sweep("greedy,random", {"toes": [2]}, 20, **HOW),
    "tournament": lambda: cfsim.tournament("greedy,random", 20, **HOW),
    "ranking": lambda: cfsim.tournament("greedy,random", 20, field="greedy", **HOW),
    "explanation": lambda: cfsim.explain("doubles-first", "greedy", games=20, tips=0, **HOW),
    "tuning": lambda: cfsim.tune("long-suit", generations=1, games=10, **HOW),
}
CHOSEN_BY_THE_CALLER = {"toes", "tile"}  # index levels


def frames_of(result):
    """Yield the name, docstring and value of each public method or property that gives a frame."""
    for name, member in inspect.getmembers(type(result)):
        function = getattr(member, "func", None) or getattr(member, "fget", member)
        returns = getattr(function, "__annotations__", {}).get("return")
        if returns == "pd.DataFrame" and not name.startswith("_"):
            value = getattr(result, name)
            if inspect.ismethod(value):
                value = value("tile") if name == "by" else value()
            yield name, function.__doc__, value


@pytest.mark.parametrize("kind", RESULTS)
def test_every_column_of_every_frame_is_named_in_its_docstring(kind):
    missing = {}
    for name, docstring, frame in frames_of(RESULTS[kind]()):
        labels = [*frame.columns, *(set(frame.index.names) - {None} - CHOSEN_BY_THE_CALLER)]
        assert len(frame.columns)
        missing[name] = [label for label in labels if f"``{label}``" not in docstring]
    assert "summary" in missing
    assert not any(missing.values()), missing


def test_a_preset_is_named_in_place_of_its_settings():
    def conditions(rules):
        return str(cfsim.simulate("greedy,random", 2, seed=1, rules=rules)).splitlines()[0]

    family = cfsim.find_rules("family")
    assert "double-9, family rules, seed 1" in conditions(family)
    assert "double-9, family rules with toes=2, seed 1" in conditions(family.replace(toes=2))
    assert "double-9, opening_arms=6, seed 1" in conditions({"opening_arms": 6})


@pytest.mark.slow
def test_shared_options_work_without_docstrings():
    code = (
        "import cfsim\n"
        "print(cfsim.sweep('greedy,random', {'toes': [2]}, 10, seed=1).game_count)\n"
        "cfsim.simulate('greedy,random', sed=1)"
    )
    ran = subprocess.run([sys.executable, "-OO", "-c", code], capture_output=True, text=True)
    assert ran.stdout == "10\n"
    assert "Did you mean 'seed'" in ran.stderr
