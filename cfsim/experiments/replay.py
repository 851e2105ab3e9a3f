"""`replay`: play one game of a run again, from its seed."""

from cfsim.calls import public_call
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record
from cfsim.runs.readable import replay_from_seed
from cfsim.strategies.lookup.finder import Strategies


@public_call
def replay(
    strategies: Strategies,
    game: int | str = 0,
    *,
    seed: int | str,
    rules: RulesLike = None,
    keep_order: bool = False,
) -> Record:
    """Play one game of a run again, without playing the others.

    Nothing is compiled, so ``print`` and ``breakpoint()`` work in a strategy. The error of a
    strategy that failed gives the call that plays its game again.

    Parameters
    ----------
    strategies : list, dict or str
        Who plays, as for `simulate`.
    game : int, default 0
        The game's number in the run, counted from 0.
    seed : int
        The run's seed.
    rules : Rules, str, dict or path, optional
        The run's house rules. The default is the standard game.
    keep_order : bool, default False
        Whether the run seated its players as listed.

    Returns
    -------
    Record
        Every move of the game.

    See Also
    --------
    Result.replay : Replay a game of a result that you have.

    Examples
    --------
    >>> record = cfsim.replay(["greedy", "random"], game=7, seed=1)
    >>> record == cfsim.simulate(["greedy", "random"], games=10, seed=1).replay(7)
    True
    """
    return replay_from_seed(strategies, seed, rules, keep_order, game)
