"""Monte Carlo strategy analysis for Chicken Foot dominoes.

The names here are the whole public interface; the modules beneath are not part of it. Each is
imported on first use, so `import cfsim` loads neither numba, pandas nor matplotlib.
"""

import importlib
from typing import TYPE_CHECKING, Any

from cfsim._version import __version__

if TYPE_CHECKING:
    from cfsim import features
    from cfsim.errors import CfsimError, StrategyError
    from cfsim.experiments.advice import Advice, advise
    from cfsim.experiments.comparison import Comparison, compare
    from cfsim.experiments.loading import load
    from cfsim.experiments.review import review
    from cfsim.experiments.sweeps import Sweep, sweep
    from cfsim.experiments.tournaments import Tournament, tournament
    from cfsim.experiments.tuning import Tuning, tune
    from cfsim.game.game import Game
    from cfsim.game.notation import parse_tiles
    from cfsim.game.positions import position
    from cfsim.game.presets import find_rules
    from cfsim.game.record import Record
    from cfsim.game.rules import Rules
    from cfsim.game.tiles import Move, Tile
    from cfsim.game.view import View
    from cfsim.plots.report import report
    from cfsim.runs.result import Result
    from cfsim.runs.simulation import simulate
    from cfsim.search.worlds import redeal
    from cfsim.strategies.base import Strategy
    from cfsim.strategies.finding import find_strategy
    from cfsim.strategies.kinds import strategy

_HOMES = {
    "errors": ("CfsimError", "StrategyError"),
    "experiments.advice": ("Advice", "advise"),
    "experiments.comparison": ("Comparison", "compare"),
    "experiments.loading": ("load",),
    "experiments.review": ("review",),
    "experiments.sweeps": ("Sweep", "sweep"),
    "experiments.tournaments": ("Tournament", "tournament"),
    "experiments.tuning": ("Tuning", "tune"),
    "game.game": ("Game",),
    "game.notation": ("parse_tiles",),
    "game.positions": ("position",),
    "game.presets": ("find_rules",),
    "game.record": ("Record",),
    "game.rules": ("Rules",),
    "game.tiles": ("Move", "Tile"),
    "game.view": ("View",),
    "plots.report": ("report",),
    "runs.result": ("Result",),
    "runs.simulation": ("simulate",),
    "search.worlds": ("redeal",),
    "strategies.base": ("Strategy",),
    "strategies.finding": ("find_strategy",),
    "strategies.kinds": ("strategy",),
}

__all__ = [
    "Advice", "CfsimError", "Comparison", "Game", "Move", "Record", "Result", "Rules", "Strategy",
    "StrategyError", "Sweep", "Tile", "Tournament", "Tuning", "View", "__version__", "advise",
    "compare", "features", "find_rules", "find_strategy", "load", "parse_tiles", "position",
    "redeal", "report", "review", "simulate", "strategy", "sweep", "tournament", "tune",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "features":
            return importlib.import_module("cfsim.features")
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"cfsim.{module}"), name)
        raise AttributeError(f"module 'cfsim' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
