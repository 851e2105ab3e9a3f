"""The result of a run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError
from cfsim.game.presets import rules_title
from cfsim.game.record import Record
from cfsim.game.wording import counted
from cfsim.reading import whole_number
from cfsim.runs import rows, wording
from cfsim.runs.figures import Figures
from cfsim.runs.presenting import Finding, Panels, Table, frame_of
from cfsim.runs.sources import Source
from cfsim.runs.tally import Tally
from cfsim.strategies.finding import Strategies

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_ROWS = 100_000_000  # in one frame


class Result(Finding):
    """Made by `cfsim.simulate` and `cfsim.load`. It holds sums; rows are built on first use."""

    def __init__(
        self, source: Source, tally: Tally, seconds: float, *, interrupted: bool = False
    ) -> None:
        self._source, self._setup = source, source.setup
        self._figures = Figures(source.setup, tally)
        self.seed, self.rules = self._setup.seed, self._setup.rules
        self.deal_count, self.game_count = tally.deals, tally.deals * self._setup.players
        self.seconds = seconds
        """Play and aggregation, without start-up."""
        self.interrupted = interrupted

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game and seat: game, deal, seat, strategy, score, win."""
        return self._whole(self.game_chunks, 1)

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each game, round and seat, with the score's parts and the round's ending."""
        return self._whole(self.round_chunks, self.rules.round_count)

    def game_chunks(self) -> Iterator[pd.DataFrame]:
        """`games` in pieces, for runs that are too large for one frame."""
        for deals, scores in self._source.scores(self._figures.tally):
            yield rows.as_frame(self._setup, rows.game_columns(self._setup, deals, scores))

    def round_chunks(self) -> Iterator[pd.DataFrame]:
        """`rounds` in pieces."""
        for deals, rounds in self._source.rounds(self._figures.tally):
            yield rows.as_frame(self._setup, rows.round_columns(self._setup, deals, rounds))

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

        return runs.result_figure(self, ax)

    def plot_breakdown(self, ax: Panels = None) -> Figure:
        """Points by cause and by round, and win rates by seat."""
        from cfsim.plots import runs

        return runs.breakdown_figure(self, ax)

    @property
    def verdict(self) -> str:
        return wording.verdict(self._figures)

    @property
    def command(self) -> str:
        return self._setup.command("run", "--games", self.game_count)

    def to_dict(self) -> dict[str, Any]:
        return {
            "games": self.game_count,
            "deals": self.deal_count,
            "seed": self.seed,
            "seconds": self.seconds,
            "interrupted": self.interrupted,
            "rules": self.rules.to_dict(),
            "strategies": self._figures.summary(),
            "verdict": self.verdict,
            "breakdown": self._figures.breakdown(),
            "by_round": self._figures.by_round(),
            "by_seat": self._figures.by_seat(),
            "variance_shares": self.variance_shares(),
        }

    def _conditions(self) -> str:
        return (
            f"{self._games_played()} "
            f"({counted(self.deal_count, 'deal')}), {self._setup.players} players, "
            f"{rules_title(self.rules)}, seed {self.seed}"
        )

    def _tables(self) -> list[Table]:
        return [wording.summary_table(self._figures)]

    def _details(self) -> list[Table]:
        return wording.why_tables(self._figures)
