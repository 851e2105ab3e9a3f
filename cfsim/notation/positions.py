"""A view made from as much of a position as a player remembers."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cfsim.errors import CfsimError, suggestion
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.events import Event, listed_ends
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import MOST_PLAYERS, Rules, ranking
from cfsim.game.tiles import Tile
from cfsim.game.view import Dice, Facts, View, unexplained_ends
from cfsim.notation.tiles import parse_numbers, parse_tiles
from cfsim.words import counted

FIELDS = ("hand", "ends", "opponents", "played", "foot", "toes", "yard", "drew", "scores", "round")


@dataclass(frozen=True, kw_only=True, repr=False)
class Position(View):
    assumptions: tuple[str, ...]
    has_scores: bool
    has_yard: bool
    has_round: bool
    may_have_yard: bool
    """Whether the counts leave room for a tile that could be drawn."""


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
    round: its opening double, as "7-7"; "first" or "last"; or its number, counted from 0.
    seed: for `view.random()`.
    """
    for name in facts:
        if name not in FIELDS:
            raise CfsimError(f"A position has no '{name}'. {suggestion(name, FIELDS)}")
    given = {name: value for name, value in facts.items() if value is not None}
    return _Reader(find_rules(rules), given).position(chance.checked_seed(seed))


def forced_action(view: View) -> str | None:
    """Say whether a player who cannot play must "draw" or "pass". None if the yard is not known."""
    if isinstance(view, Position) and not view.has_yard and view.may_have_yard:
        return None
    return "draw" if view.yard_size > view.rules.yard_reserve else "pass"


def feet_on_table(rules: Rules, places: int) -> int | None:
    """How many feet give that many ends and empty toes; None if no number of them does.

    Each foot turns one end into `toes` of them.
    """
    if rules.toes == 1:
        return 0 if places == rules.opening_arms else None
    feet, rest = divmod(places - rules.opening_arms, rules.toes - 1)
    return None if feet < 0 or rest else feet


def fewest_on_table(rules: Rules, places: int) -> int:
    """The tiles that it takes to make that many ends, once every toe is filled."""
    feet = feet_on_table(rules, places)
    return 0 if feet is None else 1 + rules.opening_arms + feet * (1 + rules.toes)


class _Reader:
    def __init__(self, rules: Rules, facts: dict[str, Any]) -> None:
        self._rules = rules
        self._facts = facts
        self._assumptions: list[str] = []
        self._hand = parse_tiles(facts.get("hand", ""), rules.set)
        self._played = parse_tiles(facts.get("played", ""), rules.set)
        if not self._hand:
            raise CfsimError('A position needs a hand, as in --hand "9-4 6-6 3-0".')
        for tile, count in Counter(self._hand + self._played).items():
            if count > 1:
                raise CfsimError(f"{tile} is listed twice, and a set has only one. Remove one.")

    def position(self, seed: int) -> Position:
        round_number = self._round()
        foot, toes_left, is_opening = self._foot(round_number)
        ends = self._ends(toes_left)
        self._note_if_opening(ends, toes_left, round_number)
        unnamed = len(unexplained_ends(ends, self._played))
        sizes = len(self._hand), *self._opponents(unnamed)
        totals = self._scores(len(sizes))
        yard = self._yard(sizes, unnamed, is_opening, sum(ends) + toes_left, toes_left)
        room = len(self._rules.tiles) - sum(sizes) - len(self._played) - unnamed
        events = self._draws(sizes)
        openings = tuple(self._scheduled(number) for number in range(round_number + 1))
        return Position(
            rules=self._rules,
            seat=0,
            round=round_number,
            hand=tuple(sorted(self._hand, key=ranking(self._rules))),
            played=tuple(self._played),
            foot=foot,
            toes_left=toes_left,
            yard_size=yard,
            events=events,
            _facts=Facts(ends, sizes, totals, 0, openings, Dice(chance.split(seed, 2))),
            assumptions=tuple(self._assumptions),
            has_scores="scores" in self._facts,
            has_yard="yard" in self._facts or is_opening,
            has_round="round" in self._facts,
            may_have_yard="opponents" not in self._facts or room > self._rules.yard_reserve,
        )

    def _foot(self, round_number: int) -> tuple[int, int, bool]:
        """Its number, the toes that it lacks, and whether it is the opening double."""
        rules = self._rules
        facts = self._facts
        if str(facts.get("foot", -1)).strip() == "-1":
            if parse_numbers(facts.get("toes", ""), "toes") not in ([], [0]):
                raise CfsimError("Toes belong to a foot. Name its double too, as in --foot 6.")
            return -1, 0, False
        text = str(facts["foot"]).strip()
        double = self._double(f"double {text}" if text.isalnum() else facts["foot"], "The foot")
        self._lay(double, "the foot")
        arms = rules.opening_arms - len(parse_numbers(facts.get("ends", ""), "ends"))
        is_scheduled = "round" in facts and rules.opening != "highest-held"
        is_opening = is_scheduled and double == self._scheduled(round_number) and arms > 0
        usual = arms if is_opening else rules.toes
        if "toes" not in facts:
            self._assumptions.append(f"{double} still needs {counted(usual, 'tile')}.")
        toes = whole_number(facts.get("toes", usual), "The toes missing", 1, max(rules.toes, arms))
        return double.high, toes, is_opening or toes > rules.toes

    def _note_if_opening(self, ends: tuple[int, ...], toes_left: int, round_number: int) -> None:
        """People list an empty arm as an end that shows the double's number."""
        if toes_left or sum(ends) != self._rules.opening_arms:
            return
        is_named = "round" in self._facts and self._rules.opening != "highest-held"
        n = self._scheduled(round_number).high if is_named else ends.index(max(ends))
        has_laid_few = len(self._hand) > self._rules.opening_arms
        if ends[n] >= (1 if is_named and has_laid_few else 3) and Tile(n, n) not in self._hand:
            others = listed_ends([0 if number == n else count for number, count in enumerate(ends)])
            self._assumptions.append(
                f"Every arm is filled, although this looks like the opening. If {n}-{n} still "
                f"needs {counted(ends[n], 'tile')}, give --foot {n} --toes {ends[n]}"
                + (f' --ends "{others}".' if sum(ends) > ends[n] else " and no ends.")
            )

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
        rules = self._rules
        listed = parse_numbers(self._facts.get("ends", ""), "ends")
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
        is_possible = feet_on_table(rules, len(listed) + toes_left) is not None
        if not listed and not is_possible:
            self._assumptions.append("Only the foot is known of the table. --ends gives the rest.")
        elif not is_possible:
            self._assumptions.append(
                "Only the ends listed are open, although a real table would not have "
                f"{counted(len(listed), 'open end')}. List any that you left out, repeats too."
            )
        elif len(set(listed)) == len(listed) > 0:
            self._assumptions.append("Each number listed is open once. List repeats, if any.")
        return tuple(listed.count(number) for number in range(rules.set + 1))

    def _opponents(self, unnamed: int) -> list[int]:
        if "opponents" not in self._facts:
            others = max(len(parse_numbers(self._facts.get("scores", ""), "scores")) - 1, 1)
            room = len(self._rules.tiles) - len(self._hand) - len(self._played) - unnamed
            room -= sum(parse_numbers(self._facts.get("yard", 0), "the yard"))
            size = max(min(len(self._hand), room // others), 1)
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
        rounds = self._rules.round_count
        written = self._facts.get("round")
        if (word := str(written).strip().lower()) in ("first", "last"):
            written = 0 if word == "first" else rounds - 1
        if written is None:
            if "scores" not in self._facts:
                return 0
            left = rounds - rounds // 2 - 1
            self._assumptions.append(
                f"The game is half over, with {counted(left, 'round')} to come. Give --round."
            )
            return rounds // 2
        if re.fullmatch(r"\s*-?[\d.]+\s*", str(written)):
            number = whole_number(written, "The round, counted from 0,", 0, rounds - 1)
            if self._rules.opening != "highest-held" and word not in ("first", "last"):
                self._assumptions.append(
                    f"Round {number}, counted from 0, is that of {self._scheduled(number)}. "
                    "To name a round by its double, write it as 5-5."
                )
        else:
            double = self._double(written, "A round's opening")
            number = self._rules.set - double.high
            if self._rules.opening == "highest-held":
                number = min(number, rounds - 1)
            if number >= rounds:
                raise CfsimError(f"No round opens with {double} under these rules. Check --round.")
            if rounds > self._rules.set + 1 and double.high:
                self._assumptions.append(
                    f"This is {double} on the way down. On the way up it is --round "
                    f"{self._rules.set + double.high}."
                )
        if self._rules.opening != "highest-held":
            self._lay(self._scheduled(number), f"the opening double of round {number}")
        return number

    def _yard(
        self, sizes: tuple[int, ...], unnamed: int, is_opening: bool, places: int, toes_left: int
    ) -> int:
        """`unnamed` tiles must be on the table, to make the ends that the played ones cannot."""
        count = len(self._rules.tiles)
        spare = count - sum(sizes) - len(self._played)
        yard = whole_number(self._facts.get("yard", 0), "The yard", 0, count)
        if yard > spare:
            raise CfsimError(
                f"The hands, the yard and the played tiles make {count - spare + yard} tiles, but "
                f"a double-{self._rules.set} set has {count}. Check the counts."
            )
        if yard > spare - unnamed:
            raise CfsimError(
                f"The ends need {counted(unnamed, 'more played tile')}, but the hands, the yard "
                f"and the played tiles leave {spare - yard}. Check the ends and the counts."
            )
        fewest = fewest_on_table(self._rules, places) - toes_left
        most = spare - max(unnamed, fewest - len(self._played))
        if most < yard:
            self._assumptions.append(
                f"The counts are right, although so many ends need {fewest} tiles on the table, "
                f"and the hands and the yard leave {count - sum(sizes) - yard}. Check them."
            )
        if "yard" not in self._facts:
            yard = (
                spare - unnamed
                if is_opening
                else min(self._likely_yard(sizes, spare - unnamed), max(most, 0))
            )
            self._assumptions.append(f"The yard holds {counted(yard, 'tile')}.")
        if spare > yard:
            self._assumptions.append(
                f"{counted(spare - yard, 'more tile')} had been played: any unseen ones that "
                "leave these ends."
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

    def _draws(self, sizes: tuple[int, ...]) -> tuple[Event, ...]:
        drew = self._facts.get("drew", {})
        players = len(sizes)
        if isinstance(drew, Mapping):
            pairs = list(drew.items())
        else:
            before, *parts = re.split(r"(\d+)\s*[:=]", drew if isinstance(drew, str) else str(drew))
            if before.strip(" ['\"]"):
                raise CfsimError("Say who drew on what as player:numbers, as in --drew 1:6,4.")
            pairs = list(zip(parts[::2], parts[1::2], strict=True))
        lacked: dict[int, frozenset[int]] = {}
        for player, written in pairs:
            seat = whole_number(player, "The player who drew (1 is the next)", 1, players - 1)
            numbers = frozenset(parse_numbers(written, "drew"))
            if max(numbers, default=0) > self._rules.set:
                raise CfsimError(
                    f"There is no {max(numbers)} to draw on in this set. Check --drew."
                )
            lacked[seat] = numbers.union(lacked.get(seat, ()))
        unseen = set(self._rules.tiles).difference(self._hand, self._played)
        events = []
        # Every group of opponents needs as many tiles that they may hold as they do hold.
        groups: list[tuple[set[Tile], int]] = [(set(), 0)]
        for seat, numbers in lacked.items():
            own = set(filter(numbers.isdisjoint, unseen))
            joined = [(tiles | own, count + sizes[seat]) for tiles, count in groups]
            if all(len(tiles) >= count for tiles, count in joined):
                groups += joined
                events.append(Event(seat, "pass", playable=numbers))
            else:
                self._assumptions.append(
                    f"Player {seat} has since drawn some of the numbers that they drew on, for too "
                    "few unseen tiles lack them. So their draws are left out."
                )
        if events:
            self._assumptions.append("Those who drew still lack the numbers that they drew on.")
        return tuple(events)
