"""Every public name documents itself."""

import inspect

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import cfsim

# Missing, undescribed or wrongly ordered parameters, sections and examples.
CHECKS = {"GL06", "GL07", "GL08", "PR01", "PR02", "PR04", "PR07", "RT01", "RT03", "YD01", "EX01"}
MODULES = cfsim, cfsim.envs, cfsim.features


def _public(holder):
    return [name for name in dir(holder) if not name.startswith("_")]


def _is_ours(value):
    return (getattr(value, "__module__", None) or "").startswith("cfsim")


def _names():
    for module in MODULES:
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isfunction(value) or inspect.isclass(value):
                yield f"{module.__name__}.{name}", value


NAMES = dict(_names())
CLASSES = {name: value for name, value in NAMES.items() if inspect.isclass(value)}
METHODS = [
    f"{name}.{member}"
    for name, kind in CLASSES.items()
    for member in _public(kind)
    if inspect.isroutine(value := getattr(kind, member)) and callable(value) and _is_ours(value)
]


@pytest.mark.parametrize("name", [*NAMES, *METHODS])
def test_it_has_a_full_docstring(name):
    checks = CHECKS
    if name in CLASSES and not NumpyDocString(inspect.getdoc(NAMES[name]))["Parameters"]:
        checks = checks - {"PR01"}  # users do not make these themselves
    assert [words for code, words in validate(name)["errors"] if code in checks] == []


def undocumented(instance):
    """List what tab completion offers on an object, and its class's docstring does not explain."""
    kind = next(each for each in type(instance).__mro__ if each in CLASSES.values())
    sections = NumpyDocString(inspect.getdoc(kind))
    entries = [*sections["Parameters"], *sections["Attributes"]]
    described = {name.strip() for entry in entries for name in entry.name.split(",")}
    methods = {name.rpartition(".")[2] for name in METHODS if f".{kind.__name__}." in name}
    return sorted(set(_public(instance)) - described - methods - set(dir(tuple)))


def _run(function, *arguments, **keywords):
    return lambda: getattr(cfsim, function)(*arguments, seed=1, **keywords)


def _record():
    return cfsim.simulate("greedy,random", 2, seed=1, rules="quick").replay(0)


def _view():
    return cfsim.position(hand="9-4 6-6 3-0", ends="6 4 4 0")


INSTANCES = {
    "built-in": lambda: cfsim.find_strategy("greedy"),
    "card": lambda: cfsim.find_strategy("pocket-card"),
    "function": lambda: cfsim.strategy(lambda view, move: 0),
    "rules": cfsim.Rules,
    "game": cfsim.Game,
    "view": lambda: cfsim.Game(seed=1).view(),
    "position": _view,
    "move": lambda: _view().moves[0],
    "tile": lambda: _view().hand[0],
    "record": _record,
    "advice": lambda: cfsim.advise(_view(), samples=32),
    "review": lambda: cfsim.review(_record(), samples=32),
    "reviews": lambda: cfsim.review([_record()], samples=32),
    "result": _run("simulate", "greedy,random", 100),
    "comparison": _run("compare", "greedy", "random"),
    "sweep": _run("sweep", "greedy,random", {"toes": [2, 3]}, games=100),
    "tournament": _run("tournament", "greedy,random,doubles-first", games=100),
    "ranking": _run("tournament", "greedy,random", field="greedy", games=100),
    "explanation": _run("explain", "doubles-first", "greedy", games=200, tips=0),
    "tuning": _run("tune", "long-suit", generations=1, games=100),
}


@pytest.mark.parametrize("kind", INSTANCES)
def test_completion_offers_only_what_is_documented(kind):
    assert undocumented(INSTANCES[kind]()) == []


@pytest.mark.slow
def test_completion_on_a_study_offers_only_what_is_documented():
    study = cfsim.study(players=2, lines=1, games=400, rules="quick", seed=1)
    for result in study, study.found_card, study.measured_tips:
        assert undocumented(result) == []
        for column in result.summary().columns:
            name = column.removesuffix("_low").removesuffix("_high")
            assert f"``{name}``" in result.summary.__doc__


def test_shared_options_show_in_help_and_are_checked():
    assert "seed=None, rules=None" in str(inspect.signature(cfsim.simulate))
    assert "rules : Rules, str, dict or path" in cfsim.simulate.__doc__
    with pytest.raises(TypeError, match="Did you mean 'games'"):
        cfsim.simulate("greedy,random", game=10)
