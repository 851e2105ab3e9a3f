"""The result of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.files.documents import as_plain
from cfsim.files.values import whole_number
from cfsim.game.record import Record
from cfsim.results.figures import Figures
from cfsim.results.finding import Finding, Panels, finding_report, frame_of
from cfsim.results.hand_rows import hand_columns
from cfsim.results.luck import Luck, luck_of
from cfsim.results.neighbours import SIDES, BesideNeighbours, Side, by_neighbours
from cfsim.results.play_counts import PlayCounts, play_counts
from cfsim.results.round_rows import round_columns
from cfsim.results.sources import Source
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.storage.game_rows import game_columns
from cfsim.strategies.kinds.batch import ColumnsLike, column_functions
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_ROWS = 100_000_000  # in one frame


class Result(Finding):
    """Made by `cfsim.simulate` and `cfsim.load`. It holds sums; rows are built on first use."""

    _reported_in = "run"

    def __init__(
        self, source: Source, tally: Tally, seconds: float, *, interrupted: bool = False
    ) -> None:
        setup = source.setup
        self._source = source
        self._setup = setup
        self._tally = tally
        self._figures = Figures(setup, tally)
        self.seed = setup.seed
        self.rules = setup.rules
        self.deal_count = tally.deals
        self.game_count = tally.deals * setup.players
        self.seconds = seconds
        """Play and aggregation, without start-up."""
        self.interrupted = interrupted
        self.command = setup.command("run", "--games", self.game_count)

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game and seat: game, deal, seat, strategy, score, win."""
        return self._whole(self.game_chunks, 1)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each game, round and seat: the score's parts, the round's ending, whether the
        seat opened it, and its draws, passes and tiles left."""
        return self._whole(self.round_chunks, self.rules.round_count)

    @cached_property
    def hands(self) -> pd.DataFrame:
        """A row for each tile dealt: game, round, seat, high, low. Drawn tiles are not in it."""
        tiles = self.rules.tiles_dealt(self._setup.players)
        return self._whole(self.hand_chunks, self.rules.round_count * tiles)

    def game_chunks(self) -> Iterator[pd.DataFrame]:
        """`games` in pieces, for runs that are too large for one frame."""
        for deals, scores in self._source.scores(self._tally):
            yield _frame(self._setup, game_columns(self._setup, deals, scores))

    def round_chunks(self) -> Iterator[pd.DataFrame]:
        """`rounds` in pieces."""
        for deals, rounds in self._source.rounds(self._tally):
            yield _frame(self._setup, round_columns(self._setup, deals, rounds))

    def hand_chunks(self) -> Iterator[pd.DataFrame]:
        """`hands` in pieces."""
        for columns in hand_columns(self._setup, self.deal_count):
            yield _frame(self._setup, columns)

    def moves(self, columns: ColumnsLike = ()) -> pd.DataFrame:
        """A row for each legal move of each real choice, in the order of play.

        It has game, round, choice (numbered through the run), seat, strategy, high, low, covers,
        chosen, margin (the seat's, in that round) and `columns`, as a batch strategy takes them.
        """
        import pandas as pd

        most_rows = MOST_ROWS // 2
        chunks = []
        rows = 0
        for chunk in self.move_chunks(columns):
            chunks.append(chunk)
            if chunk.empty:
                continue
            rows += len(chunk)
            games_so_far = chunk["game"].iloc[-1] + 1
            if rows * self.game_count / games_so_far > most_rows:
                raise CfsimError(
                    f"That frame would have over {most_rows:,} rows, which is the limit. "
                    "Loop over result.move_chunks() instead."
                )
        return pd.concat(chunks, ignore_index=True)

    def move_chunks(self, columns: ColumnsLike = ()) -> Iterator[pd.DataFrame]:
        """`moves` in pieces of whole games."""
        from cfsim.results.move_rows import MOVE_COLUMNS, move_columns

        named = column_functions(columns, MOVE_COLUMNS)
        noted = self._source.moves(self._tally, list(named.values()))
        return (_frame(self._setup, each) for each in move_columns(noted, list(named)))

    def _whole(
        self, chunks: Callable[[], Iterator[pd.DataFrame]], rows_a_seat: int
    ) -> pd.DataFrame:
        import pandas as pd

        count = self.game_count * self._setup.players * rows_a_seat
        if count > MOST_ROWS:
            raise CfsimError(
                f"That frame would have {count:,} rows, and the limit is {MOST_ROWS:,}. "
                f"Loop over result.{chunks.__name__}() instead."
            )
        return pd.concat(chunks(), ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """By strategy: win_rate, margin and mean_score, each with `_low` and `_high`."""
        return frame_of(self._figures.summary(), "strategy")

    def breakdown(self) -> pd.DataFrame:
        """By strategy: points a game by cause, and shares of rounds won, gone out and blocked."""
        return frame_of(self._figures.breakdown(), "strategy")

    def by_round(self) -> pd.DataFrame:
        """Mean points by strategy and round."""
        return frame_of(self._figures.by_round(), "strategy", "round")

    def by_seat(self) -> pd.DataFrame:
        """Win rate by strategy and seat."""
        return frame_of(self._figures.by_seat(), "strategy", "seat")

    def by_neighbours(self, side: Side | None = None) -> pd.DataFrame:
        """By strategy, who plays just `before` it and who just `after`: win_rate and margin.

        With a `side`, it is by that neighbour alone. It takes at most the first million games.
        """
        if side is not None and side not in SIDES:
            raise CfsimError(f'There is no side {side!r}. Choose "before" or "after".')
        sides = SIDES if side is None else [side]
        return frame_of(self._neighbour_rows(sides), "strategy", *sides)

    def _neighbour_figures(self, sides: Sequence[Side]) -> list[BesideNeighbours]:
        return by_neighbours(self._setup, self._first_scores, sides)

    def _neighbour_rows(self, sides: Sequence[Side]) -> list[dict[str, Any]]:
        rows = as_plain(self._neighbour_figures(sides))
        return [row.pop("neighbours") | row for row in rows]

    def luck(self) -> pd.DataFrame:
        """By strategy: skill_share and games_to_lead, each with `_low` and `_high`.

        skill_share: the share of its margin's variance that is due to who sat there.
        games_to_lead: after so many games it is 95% likely to have the lowest total score. It is
        infinite for any but the best.
        """
        return frame_of(self._luck_figures, "strategy")

    @cached_property
    def _luck_figures(self) -> list[Luck]:
        return luck_of(self._figures, self._first_scores)

    @cached_property
    def _first_scores(self) -> Array:
        return self._source.first_scores(self._tally)

    def variance_shares(self) -> dict[str, float] | None:
        """Divide the variance of a margin into `skill`, `luck_of_the_deal` and `later_luck`."""
        return self._figures.variance_shares()

    def replay(self, game: int | str, strategies: Strategies | None = None) -> Record:
        """The whole record of one game. A loaded run needs any `strategies` that are code."""
        number = whole_number(game, "The game", 0, self.game_count - 1)
        return self._source.replay(self._tally, number, strategies)

    def _play_counts(self) -> PlayCounts | None:
        """Count the draws, passes and tiles left. None if that needs code that was not given."""
        rounds = self._source.first_rounds(self._tally)
        return None if rounds is None else play_counts(self._setup, rounds)

    def plot_breakdown(self, ax: Panels = None) -> Figure:
        """Draw points by cause and by round, and win rates by seat."""
        return finding_report(self).detailed_figure(ax)

    def to_dict(self) -> dict[str, Any]:
        strategies = as_plain(self._figures.summary())
        for row, way in zip(strategies, self._source.ways, strict=False):
            row["way"] = way
        return {
            "games": self.game_count,
            "deals": self.deal_count,
            "seed": self.seed,
            "seconds": self.seconds,
            "interrupted": self.interrupted,
            "rules": self.rules.to_dict(),
            "strategies": strategies,
            "verdict": self.verdict,
            "breakdown": as_plain(self._figures.breakdown()),
            "by_round": as_plain(self._figures.by_round()),
            "by_seat": as_plain(self._figures.by_seat()),
            "variance_shares": self.variance_shares(),
        }


def _frame(setup: Setup, columns: dict[str, Array]) -> pd.DataFrame:
    import pandas as pd

    data: dict[str, Any] = dict(columns)
    for name, categories in ("strategy", setup.labels), ("ending", ("out", "blocked")):
        if name in data:
            data[name] = pd.Categorical.from_codes(data[name], pd.Index(categories))
    return pd.DataFrame(data, copy=False)
