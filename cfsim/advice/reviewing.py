"""`review`: one player's choices in a game, or in many games."""

from collections.abc import Sequence
from os import PathLike

from cfsim.advice.game_files import game_from, is_folder_of_games
from cfsim.advice.grading import ProgressLike, counting
from cfsim.advice.lineups import Lineup
from cfsim.advice.review import Review
from cfsim.advice.review_cache import graded_once
from cfsim.advice.review_series import ReviewSeries
from cfsim.advice.seat_review import ReviewPlan, choices_in
from cfsim.advice.series import Series
from cfsim.calls import public_call
from cfsim.files.text import FilePath
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record
from cfsim.strategies.lookup.finder import Strategies


@public_call
def review(
    record: Record | FilePath | Sequence[Record | FilePath],
    *,
    seat: int | str | None = None,
    samples: int | None = None,
    rules: RulesLike = None,
    against: Strategies | None = None,
    progress: ProgressLike = None,
) -> Review | ReviewSeries:
    """Find out what a player's choices cost, in one game or many, and how much was luck.

    Each choice is judged as `advise` would judge it, on what its player could see at the time. A
    whole standard game takes up to a minute for each seat. The figures are kept in your cache
    folder, so reviewing the same game again is quick.

    Parameters
    ----------
    record : Record, path or list
        A game's record, or the path of a saved game or a scoresheet. It may be unfinished. For
        several games, give a folder, which is read in the order of its file names, or a list of
        records, files and folders, oldest first.
    seat : int or str, optional
        The player to review, by seat or by name. The default is the writer of a scoresheet, the
        human player of a ``cfsim play`` game, or else seat 0. Without it, the other seats of a
        single record are judged too, and ``choices`` has their rows as well. For several records
        with no human player, the default is the one player who is in all of them, or in seat 0 of
        all of them.
    samples : int, optional
        How many deals of the hidden tiles the best moves are tried on. More give narrower
        intervals. The default is 768 up to double-nine, and fewer on larger sets.
    rules : Rules, str, dict or path, optional
        House rules, in any form that `find_rules` takes. They replace those of a scoresheet. A
        record has its own.
    against : str, Strategy or list, optional
        The opponents' strategies: one for all of them, or one for each in order of play. They must
        be strategies that cfsim can compile. By default their styles are inferred from their
        moves so far, as in `advise`.
    progress : bool or callable, optional
        Whether to show progress. By default only a notebook shows it, after a second.
        A function is called as ``progress(done, total)``, with counts of
        moves, and may raise an exception to stop the review.

    Returns
    -------
    Review or ReviewSeries
        For one game, a `Review`: the cost of each choice, the split into skill and luck, and a
        verdict. For a folder or a list, a `ReviewSeries`, which adds totals and a trend.

    Raises
    ------
    CfsimError
        If no game can be reviewed. If only some cannot, they are named in the result's ``errors``.

    See Also
    --------
    report : Write a review as a web page.

    Examples
    --------
    >>> game = cfsim.Game(seed=1)
    >>> for _ in range(6):
    ...     game.play(game.moves[-1])
    >>> review = cfsim.review(game.record(["Ann", "Ben"]), seat="Ann", samples=32)
    >>> review.player, len(review.choices)
    ('Ann', 3)
    >>> game.record(["Ann", "Ben"]).save("monday.json")
    >>> list(cfsim.review(".", seat="Ann", samples=32).games.index)
    ['monday.json']
    """
    if isinstance(record, str | PathLike) and is_folder_of_games(record):
        record = [record]
    if isinstance(record, list | tuple):
        series = Series.of(record, seat, samples, against, rules=rules, progress=progress)
        return ReviewSeries(series)
    game = game_from(record, rules)
    plan = ReviewPlan.of(game, seat, Lineup.against(against, game.rules, len(game.names)))
    others = [each for each in choices_in(game, seat) if each.view.seat != plan.seat]
    with counting(len(plan.decisions) + len(others), progress) as advance:
        found = plan.run(samples, advance)
        return Review(found, graded_once(game, others, plan.lineup, samples, advance))
