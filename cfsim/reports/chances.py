"""The chances of winning from some scores, in words."""

from cfsim.advice.chances import Chances
from cfsim.errors import printable
from cfsim.notation.rule_files import rules_title
from cfsim.reports.base import Report
from cfsim.reports.grids import INTERVALS, Grid, odds
from cfsim.words import counted, listed


class ChancesReport(Report[Chances]):
    def verdict(self) -> str:
        found = self.result
        if not found.rounds_left:
            return "The game is over."
        left = counted(found.rounds_left, "round")
        return f"With {left} left, the first player's chance is {odds(found.by_seat[0])}."

    def text(self) -> str:
        found = self.result
        labels = [each.label for each in found.lineup.strategies]
        who = f"everybody plays like {labels[0]}"
        if not found.lineup.is_uniform:
            who = f"the players are {listed(labels)}"
        columns = {
            "player": [str(seat) for seat in range(1, len(labels) + 1)],
            "score": list(map(str, found.scores)),
            "chance of winning": [odds(each) for each in found.by_seat],
        }
        note = f"{INTERVALS} They come from {found.games:,} games in which {who}."
        if not found.rounds_left:
            columns["chance of winning"] = [f"{each.value:.0%}" for each in found.by_seat]
            note = ""
        grid = Grid.of(columns, rules_title(found.lineup.rules), note)
        return printable(f"{grid}\n\n{self.verdict()}")


REPORT = ChancesReport
