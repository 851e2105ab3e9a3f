"""A whole game: its rounds in order, and what each seat may see of them."""

from __future__ import annotations

import copy
from collections.abc import Sequence

from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.events import SeenRound, events_seen_by
from cfsim.game.openings import opening_doubles
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.game.round import Round
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS, sorted_by_cost
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import RandomStream, View, earlier_rounds, svg_of

MOST_GAMES = 10**11
LAST_NUMBER = 2**63 - 1  # tuning uses game numbers far beyond those of any run


class Game:
    """One game, to play move by move.

    Draws, passes and new deals are forced, so the game makes them itself. It stops only when a
    player has a tile to play. In a notebook it draws itself.

    Parameters
    ----------
    players : int, default 2
        The number of players.
    seed : int, optional
        Fixes every shuffle. By default a new one is chosen.
    rules : Rules, str, dict or path, optional
        House rules, in any form that `find_rules` takes. The default is the standard game.
    number : int, default 0
        The game has the same tiles as this game of a run with the same seed, rules and number of
        players.

    Attributes
    ----------
    is_over : bool
        Whether the last round has ended.
    seat : int
        The seat to move, counted from 0.
    round : int
        The current round, counted from 0.
    moves : tuple of Move
        The legal moves, highest-scoring tile first. It is empty only when the game is over.
    totals : tuple of int
        Each seat's points from the finished rounds. The lowest total wins.

    Examples
    --------
    >>> game = cfsim.Game(players=2, seed=1, rules="quick")
    >>> while not game.is_over:
    ...     game.play(game.moves[0])
    >>> game.totals
    (127, 82)
    """

    def __init__(
        self, players: int = 2, *, seed: int | None = None, rules: RulesLike = None, number: int = 0
    ) -> None:
        self.rules = find_rules(rules)
        self.players = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
        self.seed = chance.checked_seed(seed)
        number = whole_number(number, "number", 0, LAST_NUMBER)
        self._number = number
        deal, self._rotation = divmod(number, self.players)
        self._deal_key = chance.deal_key(self.seed, deal)
        self._rounds: list[Round] = []
        self._openings: list[Tile] = []
        self._totals = (0,) * self.players
        self._is_whole = True
        self._seen: list[tuple[SeenRound, ...]] = [()] * self.players
        self._seen_before: dict[int, tuple[SeenRound, ...]] = {}  # if it began in mid-game
        self._deal_round()

    @property
    def is_over(self) -> bool:
        """Whether the last round has ended."""
        return self._round.ending is not None

    @property
    def seat(self) -> int:
        """The seat to move."""
        return self._round.seat

    @property
    def round(self) -> int:
        """The round in play, from 0."""
        return len(self._openings) - 1

    @property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves, highest-scoring tile first. Empty only when the game is over."""
        return self._round.moves

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's points from finished rounds."""
        return self._totals

    def play(self, move: Move) -> None:
        """Make a move for the seat to move, and any draws and passes that follow.

        Parameters
        ----------
        move : Move
            One of `moves`, or `KEEP` if ``view().can_keep`` is true.

        Examples
        --------
        >>> game = cfsim.Game(seed=1)
        >>> game.play(game.moves[0])
        >>> len(game.view().played)  # the opening double, and that tile
        2
        """
        if self.is_over:
            raise CfsimError("The game is over. Start another with cfsim.Game().")
        self._round.play(move)
        self._settle_round()

    def view(self, seat: int | None = None) -> View:
        """Return what one player knows.

        Parameters
        ----------
        seat : int, optional
            The player's seat. By default it is the seat to move.

        Returns
        -------
        View
            A copy, which does not change as the game continues.

        Examples
        --------
        >>> game = cfsim.Game(seed=1)
        >>> game.view().moves == game.moves
        True
        """
        seat = self.seat if seat is None else whole_number(seat, "seat", 0, self.players - 1)
        return self._view(seat, self._seen_before.get(seat, ()) + self._seen_by(seat))

    def _seen_by(self, seat: int) -> tuple[SeenRound, ...]:
        seen = self._seen[seat]
        first = len(self._openings) - len(self._rounds)  # above 0 if it began in mid-game
        for index in range(len(seen), len(self._rounds) - 1):
            round_ = self._rounds[index]
            openings = self._openings[: first + index + 1]
            seen += (SeenRound.of(seat, round_.dealt.hands[seat], round_.events, openings),)
        self._seen[seat] = seen
        return seen

    def _view(self, seat: int, recalled: tuple[SeenRound, ...]) -> View:
        round_ = self._round
        luck = chance.luck_key(self._deal_key, self._rotation, self.round, len(round_.played))
        return View(
            rules=self.rules,
            seat=seat,
            round=self.round,
            hand=sorted_by_cost(self.rules, round_.hands[seat]),
            played=tuple(round_.played),
            board=round_.board,
            yard_size=len(round_.yard),
            events=events_seen_by(round_.events, seat),
            hand_sizes=tuple(map(len, round_.hands)),
            totals=self._totals,
            mover=None if round_.ending else round_.seat,
            opening_doubles=tuple(self._openings),
            _random=RandomStream(luck),
            _earlier_rounds=recalled,
        )

    def copy(self) -> Game:
        """Copy the game, hidden tiles included, to try moves without changing it.

        Returns
        -------
        Game
            An independent game in the same position.

        See Also
        --------
        redeal : Make a copy with other hidden tiles.

        Examples
        --------
        >>> game = cfsim.Game(seed=1)
        >>> trial = game.copy()
        >>> trial.play(trial.moves[0])
        >>> len(game.view().played), len(trial.view().played)
        (1, 2)
        """
        duplicate = copy.copy(self)
        duplicate._rounds = [*self._rounds[:-1], self._round.copy()]
        duplicate._openings = list(self._openings)
        duplicate._seen = list(self._seen)
        return duplicate

    def record(self, names: Sequence[str] | None = None) -> Record:
        """Return everything that has happened so far, hidden tiles included.

        Parameters
        ----------
        names : list of str, optional
            A name for each seat. The default names are "seat 0", "seat 1" and so on.

        Returns
        -------
        Record
            The game so far, which can be printed, saved or reviewed.

        Examples
        --------
        >>> cfsim.Game(seed=1).record(["Ann", "Ben"]).seats
        ('Ann', 'Ben')
        """
        seats = names or [f"seat {seat}" for seat in range(self.players)]
        if len(seats) != self.players:
            raise CfsimError(f"Give {self.players} names, one for each seat, not {len(seats)}.")
        if not self._is_whole:
            raise CfsimError(
                "This game began from a position in mid-game, so it has no record of the earlier "
                "moves. Read its totals and views instead."
            )
        return Record(tuple(seats), self.rules, tuple(round_.record() for round_ in self._rounds))

    @property
    def _round(self) -> Round:
        return self._rounds[-1]

    def _deck(self, number: int) -> Sequence[Tile]:
        return chance.shuffled_set(self._deal_key, number, self.rules.set)

    def _deal_round(self) -> None:
        number = len(self._openings)
        doubles = opening_doubles(self.rules, self._openings)
        round_ = Round.deal(self.rules, self.players, self._deck(number), doubles)
        round_.open(doubles, first_seat=number % self.players)
        self._rounds.append(round_)
        self._openings.append(round_.played[0])
        self._settle_round()

    def _settle_round(self) -> None:
        """If the round has ended, score it and deal the next."""
        if not self._round.ending:
            return
        self._totals = tuple(
            total + sum(self._round.score(seat)) for seat, total in enumerate(self._totals)
        )
        if len(self._openings) < self.rules.round_count:
            self._deal_round()

    def _repr_svg_(self) -> str:
        return svg_of(self.view())

    def __repr__(self) -> str:
        state = "over" if self.is_over else f"round {self.round}, seat {self.seat} to move"
        return f"<Game: {state}; totals {self._totals}>"


def number_of(game: Game) -> int:
    """Give a game's number in a run."""
    return game._number


def view_of_round(game: Game) -> View:
    """Give the mover's view, without the earlier rounds."""
    return game._view(game.seat, ())


def rounds_of(game: Game) -> Sequence[Round]:
    """Give a game's rounds so far, hidden tiles and all."""
    return game._rounds


def game_from(view: View, round_: Round, seed: int) -> Game:
    """Make a game that has reached `round_`, with the view's scores. `seed` deals the rest."""
    game = Game(view.players, seed=seed, rules=view.rules)
    game._rounds = [round_]
    game._totals = view.totals
    game._seen_before = {view.seat: earlier_rounds(view)}
    game._openings = list(view.opening_doubles)
    game._is_whole = view.round == 0 and any(event.action == "play" for event in view.events)
    return game
