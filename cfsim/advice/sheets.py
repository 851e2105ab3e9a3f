"""A game as one player wrote it down: their own hand, and the public moves."""

from collections.abc import Callable, Sequence

from cfsim.advice.sheet_reader import SheetReader
from cfsim.advice.sheet_rounds import RoundStart
from cfsim.errors import CfsimError, MultipleError
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile
from cfsim.game.view import View
from cfsim.notation import scoresheets
from cfsim.notation.rule_files import override
from cfsim.search.evidence import slots_of

MOST_LINES = 20_000


class Sheet:
    """A scoresheet that has been read and checked.

    `rules` and `changes` replace and amend the sheet's own, which `rules_named` looks up.
    `usual_rules` apply if the sheet names none. `start` says which round of the game is its first.
    """

    def __init__(
        self,
        text: str,
        source: object,
        rules: RulesLike = None,
        changes: Sequence[str] = (),
        rules_named: Callable[[str], Rules] = find_rules,
        usual_rules: RulesLike = None,
        start: RoundStart | None = None,
    ) -> None:
        def rules_for(own_name: str, own_changes: Sequence[str]) -> Rules:
            if rules is None:
                named = rules_named(own_name) if own_name else find_rules(usual_rules)
                return override(override(named, own_changes), changes)
            return override(find_rules(rules), changes)

        reader = _read(text, source, rules_for, start, checked_round=None)
        if not reader.rounds or reader.rounds[0].opening is None:
            raise CfsimError(
                f"{source} has no moves. After the lines players: ... and hand: ..., write each "
                "turn, as in left 9-9."
            )
        for place, round_ in enumerate(reader.rounds):
            if not round_.could_be_dealt():
                _read(text, source, rules_for, start, checked_round=place)  # to name the line
        self.text = text
        self.names = reader.names
        self.rules = reader.rules
        self.me = reader.me
        self.choices = reader.own_moves
        self._totals_before = reader.totals_before
        self.line_of_move = reader.line_of_move
        self._rounds = reader.rounds
        self._source = source

    def own_turn(self) -> View:
        """Give the view at the sheet's end, which must be the writer's turn."""
        try:
            return self._rounds[-1].view_at_own_turn()
        except CfsimError as error:
            raise CfsimError(f"{self._source} does not end at your turn. ", error) from None

    def points_by_round(self) -> list[tuple[int, ...] | None]:
        """Give each round's points, where the totals before and after it are written down."""
        totals = dict(self._totals_before)
        if self._rounds[0].view().round == 0:
            totals.setdefault(0, (0,) * len(self.names))
        return [
            tuple(after - before for before, after in zip(totals[k], totals[k + 1], strict=True))
            if k in totals and k + 1 in totals
            else None
            for k in range(len(self.openings))
        ]

    @property
    def openings(self) -> list[Tile]:
        """The double that opened each round."""
        return [round_.opening for round_ in self._rounds if round_.opening is not None]

    @property
    def round_doubles(self) -> list[Tile]:
        """The double that each round is named after."""
        return [round_.double for round_ in self._rounds if round_.opening is not None]

    def as_record(self) -> Record:
        """Make a record of the game, with made-up hidden tiles and no scores."""
        from cfsim.search.worlds import Worlds

        rounds = []
        for round_ in self._rounds:
            view = None if round_.opening is None else round_.possible_view()
            if view is not None:
                rounds.append(Worlds(view, slots_of(view, {}), 0).round().record())
        return Record(tuple(self.names), self.rules, tuple(rounds))


def _read(
    text: str,
    source: object,
    rules_for: Callable[[str, Sequence[str]], Rules],
    start: RoundStart | None,
    *,
    checked_round: int | None,
) -> SheetReader:
    lines = list(scoresheets.numbered_lines(text))
    if len(lines) > MOST_LINES:
        raise CfsimError(f"{source} is over the limit of {MOST_LINES:,} lines. Is it a scoresheet?")
    reader = SheetReader(rules_for, start, may_have_title=scoresheets.has_players_heading(text))
    problems = reader.read(lines, checked_round=checked_round)
    if problems:
        parts = [part for problem in problems for part in ("\n", f"{source}, ", problem)]
        raise MultipleError(*parts[1:])
    return reader
