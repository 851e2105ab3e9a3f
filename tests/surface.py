"""The public interface as plain data, to hold each release to the ones before it."""

import inspect

import typer

import cfsim
from cfsim.cli.main import app

SMALL = {"seed": 1, "rules": "quick"}
PAIR = "greedy,doubles-first"


def arguments(function):
    found = inspect.signature(function).parameters.values()
    return [f"{p.name} {p.kind.name} {'required' if p.default is p.empty else repr(p.default)}"
            for p in found]  # fmt: skip


def examples():
    game = cfsim.Game(seed=1)
    view, record = game.view(), game.record()
    return {
        "Advice": cfsim.advise(view, samples=32),
        "Comparison": cfsim.compare("greedy", "random", **SMALL),
        "Event": view.events[0],
        "Game": game,
        "Move": view.moves[0],
        "Record": record,
        "Result": cfsim.simulate(PAIR, 10, **SMALL),
        "RoundRecord": record.rounds[0],
        "Rules": game.rules,
        "Strategy": cfsim.find_strategy("greedy"),
        "Sweep": cfsim.sweep(PAIR, {"toes": [2]}, 10, **SMALL),
        "Tile": view.hand[0],
        "Tournament": cfsim.tournament(PAIR, 10, **SMALL),
        "Tuning": cfsim.tune("show-scarce", generations=1, games=10, **SMALL),
        "View": view,
    }


def public_surface():
    """By name: a function's arguments, a command's options, or the keys or columns of a result."""
    surface = {}
    for name in cfsim.__all__:
        value = getattr(cfsim, name)
        is_called = inspect.isfunction(value) or name in ("Game", "Rules", "Move", "Tile", "Record")
        surface[f"call {name}"] = arguments(value) if is_called else []
    for kind, example in examples().items():
        for name in dir(example):
            if not name.startswith("_"):
                member = getattr(example, name)
                is_method = inspect.ismethod(member)
                surface[f"call {kind}.{name}"] = arguments(member) if is_method else []
        if hasattr(example, "summary"):
            surface[f"keys {kind}"] = list(example.to_dict())
            surface[f"columns {kind}"] = list(example.summary().reset_index())
    for name, command in typer.main.get_command(app).commands.items():
        surface[f"command {name}"] = [flag for each in command.params for flag in each.opts]
    surface["features"] = list(cfsim.features.FEATURES)
    return surface
