"""The result of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError
from cfsim.files.documents import as_plain
from cfsim.files.values import whole_number
from cfsim.game.record import Record
from cfsim.results import run_text
from cfsim.results.figures import Figures
from cfsim.results.finding import Finding, Panels, Presentation, frame_of
from cfsim.results.grids import Grid
from cfsim.results.play_text import play_grids
from cfsim.results.sources import Source
from cfsim.runs.columns import Columns, game_columns, round_columns
from cfsim.runs.move_rows import MOVE_COLUMNS, move_columns
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.strategies.batch import column_functions
from cfsim.strategies.lookup import Strategies
from cfsim.words import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_ROWS = 100_000_000  # in one frame


class Result(Finding):
    """Made by `cfsim.simulate` and `cfsim.load`. It holds sums; rows are built on first use."""

    def __init__(
        self, source: Source, tally: Tally, seconds: float, *, interrupted: bool = False
    ) -> None:
        self._source = source
        self._setup = source.setup
        self._figures = Figures(source.setup, tally)
        self.seed, self.rules = self._setup.seed, self._setup.rules
        self.deal_count, self.game_count = tally.deals, tally.deals * self._setup.players
        self.seconds = seconds
        """Play and aggregation, without start-up."""
        self.interrupted, self.verdict = interrupted, run_text.verdict(self._figures)
        self.command = self._setup.command("run", "--games", self.game_count)

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game and seat: game, deal, seat, strategy, score, win."""
        return self._whole(self.game_chunks, 1)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each game, round and seat: the score's parts, the round's ending, whether the
        seat opened it, and its draws, passes and tiles left."""
        return self._whole(self.round_chunks, self.rules.round_count)

    def game_chunks(self) -> Iterator[pd.DataFrame]:
        """`games` in pieces, for runs that are too large for one frame."""
        for deals, scores in self._source.scores(self._figures.tally):
            yield _frame(self._setup, game_columns(self._setup, deals, scores))

    def round_chunks(self) -> Iterator[pd.DataFrame]:
        """`rounds` in pieces."""
        for deals, rounds in self._source.rounds(self._figures.tally):
            yield _frame(self._setup, round_columns(self._setup, deals, rounds))

    def moves(self, columns: Iterable[Any] = ()) -> pd.DataFrame:
        """A row for each legal move of each real choice, in the order of play.

        It has game, round, choice (numbered through the run), seat, strategy, high, low, covers,
        chosen, margin (the seat's, in that round) and `columns`, as a batch strategy takes them.
        """
        import pandas as pd

        chunks = []
        rows = 0
        for chunk in self.move_chunks(columns):
            chunks.append(chunk)
            rows += len(chunk)
            if rows and rows * self.game_count > MOST_ROWS // 2 * (chunk["game"].iloc[-1] + 1):
                raise CfsimError(
                    f"That frame would have over {MOST_ROWS // 2:,} rows, which is the limit. "
                    "Loop over result.move_chunks() instead."
                )
        return pd.concat(chunks, ignore_index=True)

    def move_chunks(self, columns: Iterable[Any] = ()) -> Iterator[pd.DataFrame]:
        """`moves` in pieces of whole games."""
        named = column_functions(columns, MOVE_COLUMNS)
        noted = self._source.moves(self._figures.tally, list(named.values()))
        return (_frame(self._setup, each) for each in move_columns(noted, list(named)))

    def _whole(self, chunks: Callable[[], Iterator[pd.DataFrame]], rounds: int) -> pd.DataFrame:
        import pandas as pd

        if (count := self.game_count * self._setup.players * rounds) > MOST_ROWS:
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

    def variance_shares(self) -> dict[str, float] | None:
        """How much of a game's margin is the `strategy`, the `deal` and the `play`."""
        return self._figures.variance_shares()

    def replay(self, game: int | str, strategies: Strategies | None = None) -> Record:
        """The whole record of one game. A loaded run needs any `strategies` that are code."""
        number = whole_number(game, "The game", 0, self.game_count - 1)
        return self._source.replay(number, strategies)

    def plot(self, ax: Panels = None) -> Figure:
        """Win rates with their intervals, and the distribution of scores."""
        from cfsim.plots import runs

        return runs.result_figure(self._figures, self._presentation().conditions, ax)

    def plot_breakdown(self, ax: Panels = None) -> Figure:
        """Points by cause and by round, and win rates by seat."""
        from cfsim.plots import runs

        return runs.breakdown_figure(self._figures, self._presentation().conditions, ax)

    def to_dict(self) -> dict[str, Any]:
        strategies = as_plain(self._figures.summary())
        for row, way in zip(strategies, self._source.ways or [], strict=False):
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

    def _presentation(self) -> Presentation:
        deals = f" ({counted(self.deal_count, 'deal')})"
        conditions = self._conditions(f"{self._setup.players} players", of_games=deals)
        return Presentation(conditions, [run_text.summary_grid(self._figures)])

    def _details(self) -> list[Grid]:
        rounds = self._source.first_rounds(self._figures.tally)
        return run_text.why_grids(self._figures) + play_grids(self._setup, rounds)


def _frame(setup: Setup, columns: Columns) -> pd.DataFrame:
    import pandas as pd

    data: dict[str, Any] = dict(columns)
    for name, categories in ("strategy", setup.labels), ("ending", ("out", "blocked")):
        if name in data:
            data[name] = pd.Categorical.from_codes(data[name], pd.Index(categories))
    return pd.DataFrame(data, copy=False)
