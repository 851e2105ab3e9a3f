"""A view made from as much of a position as a player remembers."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cfsim.errors import CfsimError, suggestion
from cfsim.game import chance
from cfsim.game.notation import parse_numbers, parse_tiles
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Event
from cfsim.game.rules import MOST_PLAYERS, Rules
from cfsim.game.tiles import Tile
from cfsim.game.view import Dice, View
from cfsim.game.wording import counted
from cfsim.reading import whole_number

FIELDS = ("hand", "ends", "opponents", "played", "foot", "toes", "yard", "drew", "scores", "round")


@dataclass(frozen=True, kw_only=True, repr=False)
class Position(View):
    assumptions: tuple[str, ...]
    has_scores: bool


def position(*, rules: RulesLike = None, seed: int = 0, **facts: Any) -> View:
    """The view of a player who is to move, for `Strategy.choose` or `cfsim.advise`.

    hand: their tiles. This and `ends` (or `foot`) are all that is needed.
    ends: the number on each open end, repeats included.
    opponents: how many tiles each other player holds, the next to play first.
    played: any tiles known to be on the table.
    foot, toes: the double that is being filled, and how many arms or toes it still lacks.
    yard: how many tiles it holds.
    drew: numbers that opponents drew or passed on, as {1: [6, 4]} or "1:6,4"; 1 is the next player.
    scores: the totals so far, this player's first.
    round: counted from 0, or its opening double, as "7-7".
    seed: for `view.random()`.
    """
    for name in facts:
        if name not in FIELDS:
            raise CfsimError(f"A position has no '{name}'. {suggestion(name, FIELDS)}")
    given = {name: value for name, value in facts.items() if value is not None}
    return _Reader(find_rules(rules), given).position(chance.checked_seed(seed))


class _Reader:
    def __init__(self, rules: Rules, facts: dict[str, Any]) -> None:
        self._rules, self._facts = rules, facts
        self._assumptions: list[str] = []
        self._hand = parse_tiles(facts.get("hand", ""), rules.set)
        self._played = parse_tiles(facts.get("played", ""), rules.set)
        if not self._hand:
            raise CfsimError('A position needs a hand, as in --hand "9-4 6-6 3-0".')
        for tile, count in Counter(self._hand + self._played).items():
            if count > 1:
                raise CfsimError(f"{tile} is listed twice, and a set has only one. Remove one.")

    def position(self, seed: int) -> Position:
        foot, toes_left = self._foot()
        ends, sizes = self._ends(toes_left), (len(self._hand), *self._opponents())
        totals, round_number = self._scores(len(sizes)), self._round()
        yard, events = self._yard(sizes), self._draws(len(sizes))
        return Position(
            rules=self._rules,
            seat=0,
            round=round_number,
            hand=tuple(sorted(self._hand, key=self._rules._rank)),
            played=tuple(self._played),
            foot=foot,
            toes_left=toes_left,
            yard_size=yard,
            events=events,
            _ends=ends,
            _hand_sizes=sizes,
            _totals=totals,
            _dice=Dice(chance.split(seed, 2)),
            _mover=0,
            _opening_doubles=tuple(self._scheduled(number) for number in range(round_number + 1)),
            assumptions=tuple(self._assumptions),
            has_scores="scores" in self._facts,
        )

    def _foot(self) -> tuple[int, int]:
        rules, facts = self._rules, self._facts
        if "foot" not in facts:
            if parse_numbers(facts.get("toes", ""), "toes") not in ([], [0]):
                raise CfsimError("Toes belong to a foot. Name its double too, as in --foot 6.")
            return -1, 0
        text = str(facts["foot"]).strip()
        double = self._double(f"double {text}" if text.isalnum() else facts["foot"], "The foot")
        self._lay(double, "the foot")
        if "toes" not in facts:
            self._assumptions.append(f"The foot on {double} still lacks all {rules.toes} toes.")
        most = max(rules.toes, rules.opening_arms)
        return double.high, whole_number(facts.get("toes", rules.toes), "The toes missing", 1, most)

    def _double(self, written: Any, what: str) -> Tile:
        tiles = parse_tiles(written, self._rules.set)
        if len(tiles) != 1 or not tiles[0].is_double:
            raise CfsimError(f"{what} must be one double, such as 6-6, not '{written}'.")
        return tiles[0]

    def _lay(self, double: Tile, role: str) -> None:
        if double in self._hand:
            raise CfsimError(f"{double} cannot be both {role} and in the hand. Remove one.")
        if double not in self._played:
            self._played.append(double)

    def _ends(self, toes_left: int) -> tuple[int, ...]:
        rules, listed = self._rules, parse_numbers(self._facts.get("ends", ""), "ends")
        if not listed and not toes_left:
            raise CfsimError('A position needs its open ends, as in --ends "6 4 4 0", or a --foot.')
        for number, count in Counter(listed).items():
            if number > rules.set:
                raise CfsimError(
                    f"No end can show {number} in a double-{rules.set} set. Check --set."
                )
            free = rules.set - sum(number in tile and not tile.is_double for tile in self._hand)
            if count > free:
                raise CfsimError(
                    f"{counted(count, 'end')} cannot show {number}: outside the hand there are "
                    f"only {free} tiles that could. Check the ends."
                )
        # Each foot turns one end into `toes` ends.
        extra = len(listed) + toes_left - rules.opening_arms
        if extra < 0 or (extra % (rules.toes - 1) if rules.toes > 1 else extra):
            self._assumptions.append(
                f"No table has just these {counted(len(listed), 'end')}, so some repeats were left "
                "out. Each is taken to be open only as often as it is listed."
            )
        elif len(set(listed)) == len(listed) > 0:
            self._assumptions.append("No two ends show the same number. List repeats if some do.")
        return tuple(listed.count(number) for number in range(rules.set + 1))

    def _opponents(self) -> list[int]:
        if "opponents" not in self._facts:
            others = max(len(parse_numbers(self._facts.get("scores", ""), "scores")) - 1, 1)
            size = len(self._hand)
            self._assumptions.append(
                f"{counted(others, 'opponent')}, with {counted(size, 'tile')}."
            )
            return [size] * min(others, MOST_PLAYERS - 1)
        sizes = parse_numbers(self._facts["opponents"], "opponents")
        if not 1 <= len(sizes) < MOST_PLAYERS or 0 in sizes:
            raise CfsimError(
                f"Give the hand sizes of 1 to {MOST_PLAYERS - 1} opponents, each at least 1, as in "
                "--opponents 3,5."
            )
        return sizes

    def _scores(self, players: int) -> tuple[int, ...]:
        totals = parse_numbers(self._facts.get("scores", [0] * players), "scores")
        if len(totals) != players:
            raise CfsimError(f"Give {players} scores, yours first, not {len(totals)}.")
        return tuple(totals)

    def _scheduled(self, number: int) -> Tile:
        return Tile(abs(self._rules.set - number), abs(self._rules.set - number))

    def _round(self) -> int:
        rounds, written = self._rules.round_count, self._facts.get("round")
        if written is None:
            if "scores" not in self._facts:
                return 0
            left = rounds - rounds // 2 - 1
            self._assumptions.append(f"The game is half over: {counted(left, 'round')} to come.")
            return rounds // 2
        if re.fullmatch(r"\s*-?[\d.]+\s*", str(written)):
            number = whole_number(written, "The round, counted from 0,", 0, rounds - 1)
        else:
            number = min(
                self._rules.set - self._double(written, "A round's opening").high, rounds - 1
            )
        if self._rules.opening != "highest-held":
            self._lay(self._scheduled(number), f"the opening double of round {number}")
        return number

    def _yard(self, sizes: tuple[int, ...]) -> int:
        count = len(self._rules.tiles)
        spare = count - sum(sizes) - len(self._played)
        yard = whole_number(self._facts.get("yard", 0), "The yard", 0, count)
        if yard > spare:
            raise CfsimError(
                f"The hands, the yard and the played tiles make {count - spare + yard} tiles, but "
                f"a double-{self._rules.set} set has {count}. Check the counts."
            )
        if "yard" not in self._facts:
            yard = self._likely_yard(sizes, spare)
            self._assumptions.append(f"The yard holds {counted(yard, 'tile')}.")
        if spare > yard:
            self._assumptions.append(
                f"{counted(spare - yard, 'more tile')} had been played, any unseen one as likely "
                "as another."
            )
        return yard

    def _likely_yard(self, sizes: tuple[int, ...], spare: int) -> int:
        """All the spare tiles if they could be; else it is taken to shrink as the hands do."""
        try:
            dealt = self._rules.tiles_dealt(len(sizes)) * len(sizes)
        except CfsimError:
            dealt = 3 * len(self._rules.tiles) // 4
        at_first = len(self._rules.tiles) - dealt
        return spare if spare <= at_first else round(at_first * min(sum(sizes) / dealt, 1))

    def _draws(self, players: int) -> tuple[Event, ...]:
        drew = self._facts.get("drew", {})
        if isinstance(drew, Mapping):
            pairs = list(drew.items())
        else:
            before, *parts = re.split(r"(\d+)\s*[:=]", drew if isinstance(drew, str) else str(drew))
            if before.strip(" ['\"]"):
                raise CfsimError("Say who drew on what as player:numbers, as in --drew 1:6,4.")
            pairs = list(zip(parts[::2], parts[1::2], strict=True))
        events = []
        for player, written in pairs:
            seat = whole_number(player, "The player who drew (1 is the next)", 1, players - 1)
            numbers = frozenset(parse_numbers(written, "drew"))
            if max(numbers, default=0) > self._rules.set:
                raise CfsimError(
                    f"There is no {max(numbers)} to draw on in this set. Check --drew."
                )
            events.append(Event(seat, "pass", playable=numbers))
        if events:
            self._assumptions.append("Those who drew still lack the numbers that they drew on.")
        return tuple(events)
