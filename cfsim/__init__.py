"""Monte Carlo strategy analysis for Chicken Foot dominoes.

Each of the names below has its own ``help()``, with an example.

Find out which strategy is better:

- `simulate` plays many games at one table.
- `compare` plays until it is clear which of two strategies is better.
- `tournament` rates many strategies.
- `sweep` repeats a run for several values of a rule, a parameter or the table size.
- `explain` shows which choices make one strategy better than another.
- `load` opens a stored result, and `report` writes one as a web page.

Choose the players and the rules:

- `find_strategy` gets a built-in strategy or loads a file. The shell command ``cfsim strategies``
  lists the built-ins.
- `strategy` makes a strategy from your own function, which sees a `View` and a `Move`.
- `tune` fits a strategy's parameters, `train` trains a network, and `study` finds a few lines of
  advice that a person can follow.
- `Rules` describes every house rule, and `find_rules` gets a preset such as ``"family"``.

Look at a single game:

- `advise` picks the best move in a `position`, and `review` grades the moves of whole games.
- `Game` plays a game one move at a time, and `replay` plays one game of a run again.

Only `cfsim`, `cfsim.features` and `cfsim.envs` are public. Other modules may change in any release.

Examples
--------
Every result has a ``verdict``, a ``summary()`` as a pandas frame, and a ``plot()``.

>>> import cfsim
>>> result = cfsim.simulate(["greedy", "doubles-first"], games=1000, seed=1)
>>> result.summary()["win_rate"].idxmax()
'doubles-first'

This varies one rule, with the other rules taken from a preset, and saves the plot:

>>> swept = cfsim.sweep(
...     ["greedy", "doubles-first"], {"toes": [2, 3]}, games=1000, rules="family", seed=1
... )
>>> swept.plot().savefig("toes.svg")
"""

import lazy_loader

# Names are imported on first use, so `import cfsim` loads neither numba, pandas nor matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
