"""Reading a typed position: each fact is checked, and each gap is filled with an assumption."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from cfsim.errors import Argument, CfsimError
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.board import NO_FOOT, Board
from cfsim.game.board_counts import feet_on_table, fewest_on_table, missing_ends, unexplained_ends
from cfsim.game.events import Event
from cfsim.game.openings import (
    has_schedule,
    is_opening_fixed,
    scheduled_double,
    scheduled_doubles,
    scheduled_round,
)
from cfsim.game.position import KnownFacts, Position, known_facts
from cfsim.game.rules import MOST_PLAYERS, Rules, can_draw, sorted_by_cost
from cfsim.game.table_search import GuessedTable, guess_table
from cfsim.game.tiles import Tile
from cfsim.game.view import seed_from, with_random_key
from cfsim.notation.position_guesses import likely_opponents, likely_yard, seats_still_lacking
from cfsim.notation.tiles import parse_numbers, parse_scores, parse_tiles, refuse_repeats, set_with
from cfsim.words import counted, spaced

_ENDS_LIKE_ARMS = 3  # this many ends with one number may be the opening's empty arms


class _Foot(NamedTuple):
    number: int
    toes_left: int
    is_opening: bool


class PositionReader:
    """Makes a `Position` of the facts that `cfsim.position` was given."""

    def __init__(self, rules: Rules, given: Mapping[str, object]) -> None:
        self._rules = rules
        self._given = given
        self._assumptions: list[str] = []
        self._hand = parse_tiles(given.get("hand", ""), rules.set)
        self._played = parse_tiles(given.get("played", ""), rules.set)
        if not self._hand:
            raise CfsimError(
                "A position needs a hand, as in ", Argument("hand", "9-4 6-6 3-0"), "."
            )
        refuse_repeats(self._hand + self._played)

    def position(self, seed: int) -> Position:
        rules = self._rules
        round_number = self._round()
        foot = self._foot(round_number)
        board = Board(self._ends(foot.toes_left), foot.number, foot.toes_left, rules.toes)
        self._note_if_opening(board, round_number)
        # At least this many more tiles are on the table, to show the ends that no named tile can.
        unnamed = len(unexplained_ends(board, self._played))
        sizes = (len(self._hand), *self._opponents(board, unnamed))
        totals = self._scores(len(sizes))
        yard = self._yard(board, sizes, unnamed, foot.is_opening)
        largest_yard = len(rules.tiles) - sum(sizes) - len(self._played) - unnamed
        events = self._draws(sizes)
        known = KnownFacts(
            has_scores="scores" in self._given,
            has_yard="yard" in self._given or foot.is_opening,
            has_round="round" in self._given,
            may_have_yard="opponents" not in self._given or can_draw(rules, largest_yard),
        )
        typed = Position(
            rules=rules,
            seat=0,
            round=round_number,
            hand=sorted_by_cost(rules, self._hand),
            played=tuple(self._played),
            board=board,
            yard_size=yard,
            events=events,
            hand_sizes=sizes,
            totals=totals,
            mover=0,
            opening_doubles=scheduled_doubles(rules, round_number + 1),
            assumptions=(),
            _known=known,
        )
        fitted = self._fitted(typed)
        key = chance.split(seed or seed_from(fitted), 2)
        return with_random_key(replace(fitted, assumptions=tuple(self._assumptions)), key)

    def _fitted(self, typed: Position) -> Position:
        """Look for a reachable table that fits the facts, and use its yard if none was given."""
        is_yard_known = "yard" in self._given
        table = _first_table(typed, is_yard_known)
        if not is_yard_known:
            self._assumptions.append(f"The yard holds {counted(table.view.yard_size, 'tile')}.")
        if forgotten := len(table.view.played) - len(typed.played):
            self._assumptions.append(
                f"{counted(forgotten, 'more tile')} had been played. They could be any "
                "unseen tiles that leave these ends."
            )
        if not table.is_reachable:
            self._assumptions.append(
                "Your facts are right, although no legal sequence of moves was found to fit them."
            )
        known = known_facts(typed)._replace(is_reachable=table.is_reachable)
        return replace(typed, yard_size=table.view.yard_size, _known=known)

    def _numbers(self, name: str) -> list[int]:
        typed = self._given.get(name, "")
        return parse_scores(typed) if name == "scores" else parse_numbers(typed, name)

    def _known_opening(self, round_number: int) -> Tile | None:
        """Give the round's double, if the round was named and the rules say which it is."""
        if "round" in self._given and is_opening_fixed(self._rules):
            return scheduled_double(self._rules, round_number)
        return None

    def _round(self) -> int:
        rules = self._rules
        if "round" not in self._given:
            return self._unnamed_round()
        written = self._given["round"]
        word = str(written).strip().lower()
        if word == "first":
            number = 0
        elif word == "last":
            number = rules.round_count - 1
        elif re.fullmatch(r"-?[\d.]+", word):
            number = self._round_by_number(written)
        else:
            number = self._round_by_double(written)
        if is_opening_fixed(rules):
            self._lay(scheduled_double(rules, number), f"the opening double of round {number}")
        return number

    def _unnamed_round(self) -> int:
        if "scores" not in self._given:
            return 0
        number = self._rules.round_count // 2
        left = self._rules.round_count - number - 1
        self._assumptions.append(
            f"The game is half over, with {counted(left, 'round')} to come. If not, give the round."
        )
        return number

    def _round_by_number(self, written: object) -> int:
        rules = self._rules
        number = whole_number(written, "The round, counted from 0,", 0, rules.round_count - 1)
        if has_schedule(rules):
            self._assumptions.append(
                f"Round {number}, counted from 0, is the {scheduled_double(rules, number)} round. "
                "To name a round by its double, write it as 5-5."
            )
        return number

    def _round_by_double(self, written: object) -> int:
        rules = self._rules
        double = self._double(written, "A round's opening")
        number = scheduled_round(rules, double)
        if not has_schedule(rules):
            number = min(number, rules.round_count - 1)
        if number >= rules.round_count:
            raise CfsimError(
                f"No round opens with {double} under these rules. Check ", Argument("round"), "."
            )
        if rules.rounds == "down-and-up" and double.high > 0:
            self._assumptions.append(
                f"This is {double} on the way down. On the way up, give the round as "
                f"{scheduled_round(rules, double, is_on_way_up=True)}."
            )
        return number

    def _foot(self, round_number: int) -> _Foot:
        rules = self._rules
        written = self._given.get("foot", NO_FOOT)
        text = str(written).strip()
        if text == str(NO_FOOT):
            if self._numbers("toes") not in ([], [0]):
                raise CfsimError(
                    "Toes belong to a foot. Name its double too, as in ", Argument("foot", 6), "."
                )
            return _Foot(NO_FOOT, 0, is_opening=False)
        double = self._double(f"double {text}" if text.isalnum() else written, "The foot")
        self._lay(double, "the foot")
        empty_arms = rules.opening_arms - len(self._numbers("ends"))
        is_opening = double == self._known_opening(round_number) and empty_arms > 0
        if "toes" in self._given:
            most = max(rules.toes, empty_arms)
            toes_left = whole_number(self._given["toes"], "The number of empty toes", 1, most)
        else:
            toes_left = empty_arms if is_opening else rules.toes
            self._assumptions.append(f"{double} still needs {counted(toes_left, 'tile')}.")
        return _Foot(double.high, toes_left, is_opening or toes_left > rules.toes)

    def _double(self, written: object, what: str) -> Tile:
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
        listed = self._numbers("ends")
        if not listed and not toes_left:
            raise CfsimError(
                "A position needs its open ends, as in ",
                Argument("ends", "6 4 4 0"),
                ", or a foot, as in ",
                Argument("foot", 6),
                ".",
            )
        for number, count in Counter(listed).items():
            self._check_ends_showing(number, count)
        is_possible = feet_on_table(rules, len(listed) + toes_left) is not None
        if not listed and not is_possible:
            self._assumptions.append("Only the foot is known. Give the other open ends too.")
        elif missing := missing_ends(rules, len(listed) + toes_left):
            self._assumptions.append(
                f"These rules cannot leave exactly {counted(len(listed), 'open end')}, so "
                f"{missing} more must repeat numbers that you listed. List every end and repeat."
            )
        elif not is_possible:
            self._assumptions.append(
                "Only the ends listed are open, although a real table would not have "
                f"{counted(len(listed), 'open end')}. List any that you left out."
            )
        elif len(set(listed)) == len(listed) > 0:
            self._assumptions.append("Each number listed is open once. List repeats, if any.")
        return tuple(listed.count(number) for number in range(rules.set + 1))

    def _check_ends_showing(self, number: int, count: int) -> None:
        highest = self._rules.set
        if number > highest:
            raise CfsimError(
                f"No end can show {number} in a double-{highest} set. Check the ends, or give ",
                Argument("rules", {"set": set_with(number)}),
                ".",
            )
        free = highest - sum(number in tile and not tile.is_double for tile in self._hand)
        if count > free:
            raise CfsimError(
                f"{counted(count, 'end')} cannot show {number}: outside the hand there are "
                f"only {free} tiles that could. Check the ends."
            )

    def _note_if_opening(self, board: Board, round_number: int) -> None:
        """Warn where empty arms seem to be listed as ends that show the double's number."""
        arms = self._rules.opening_arms
        if board.toes_left or board.places != arms:
            return
        opening = self._known_opening(round_number)
        n = board.ends.index(max(board.ends)) if opening is None else opening.high
        has_laid_few = len(self._hand) > arms
        enough = 1 if opening is not None and has_laid_few else _ENDS_LIKE_ARMS
        showing = board.ends[n]
        if showing < enough or Tile(n, n) in self._hand:
            return
        others = sorted((end for end in self._numbers("ends") if end != n), reverse=True)
        self._assumptions.append(
            f"Every arm is filled, although this looks like the opening. If {n}-{n} still "
            f"needs {counted(showing, 'tile')}, give the foot as {n}, the toes as {showing}, "
            + (f"and the ends as {spaced(others)}." if others else "and no ends.")
        )

    def _opponents(self, board: Board, unnamed: int) -> list[int]:
        if "opponents" not in self._given:
            return self._likely_opponents(board, unnamed)
        sizes = self._numbers("opponents")
        if not 1 <= len(sizes) < MOST_PLAYERS or 0 in sizes:
            raise CfsimError(
                f"Give the hand sizes of 1 to {MOST_PLAYERS - 1} opponents, each at least 1, "
                "as in ",
                Argument("opponents", [3, 5]),
                ".",
            )
        return sizes

    def _likely_opponents(self, board: Board, unnamed: int) -> list[int]:
        scores = self._numbers("scores")
        others = min(max(len(scores) - 1, 1), MOST_PLAYERS - 1) if scores else None
        yard = sum(self._numbers("yard")) if "yard" in self._given else None
        laid = len(self._played) + unnamed
        sizes = likely_opponents(self._rules, board, len(self._hand), laid, others, yard)
        self._assumptions.append(
            f"{counted(len(sizes), 'opponent')}, with {counted(sizes[0], 'tile')}."
        )
        return sizes

    def _scores(self, players: int) -> tuple[int, ...]:
        totals = self._numbers("scores") if "scores" in self._given else [0] * players
        if len(totals) != players:
            raise CfsimError(f"Give {players} scores, yours first, not {len(totals)}.")
        return tuple(totals)

    def _yard(self, board: Board, sizes: Sequence[int], unnamed: int, is_opening: bool) -> int:
        count = len(self._rules.tiles)
        spare = count - sum(sizes) - len(self._played)
        yard = whole_number(self._given.get("yard", 0), "The yard", 0, count)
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
        fewest = fewest_on_table(self._rules, board.places) - board.toes_left
        most = spare - max(unnamed, fewest - len(self._played))
        if most < yard:
            self._assumptions.append(
                f"The counts are right, although these ends need {fewest} tiles on the table, "
                f"and the hands and the yard leave {count - sum(sizes) - yard}. Check them."
            )
        if "yard" not in self._given:
            yard = spare - unnamed
            if not is_opening:
                yard = min(likely_yard(self._rules, sizes, yard), max(most, 0))
        return yard

    def _draws(self, sizes: Sequence[int]) -> tuple[Event, ...]:
        """Record each draw as a pass, which says exactly which numbers the player lacks."""
        lacked = self._numbers_drawn_on(len(sizes))
        unseen = set(self._rules.tiles).difference(self._hand, self._played)
        lacking = seats_still_lacking(lacked, unseen, sizes)
        for seat in lacked:
            if seat not in lacking:
                self._assumptions.append(
                    f"Player {seat} must since have drawn some of the numbers that they could not "
                    "play on, as too few other tiles are unseen. So their draws are left out."
                )
        if lacking:
            self._assumptions.append("Players who drew still lack the numbers that were open then.")
        return tuple(Event(seat, "pass", playable=lacked[seat]) for seat in lacking)

    def _numbers_drawn_on(self, players: int) -> dict[int, frozenset[int]]:
        lacked: dict[int, frozenset[int]] = {}
        for player, written in _players_and_numbers(self._given.get("drew", {})):
            seat = whole_number(player, "The player who drew (1 is the next)", 1, players - 1)
            numbers = frozenset(parse_numbers(written, "drew"))
            if max(numbers, default=0) > self._rules.set:
                raise CfsimError(
                    f"This set has no number {max(numbers)}. Check ",
                    Argument("drew"),
                    ".",
                )
            lacked[seat] = numbers.union(lacked.get(seat, ()))
        return lacked


@lru_cache(maxsize=16)
def _first_table(typed: Position, is_yard_known: bool) -> GuessedTable:
    """Cache the search, since the same position is often asked about with several seeds."""
    return guess_table(typed, typed.yard_size, random.Random(0), is_yard_known=is_yard_known)


def _players_and_numbers(drew: object) -> list[tuple[object, object]]:
    """Split {1: [6, 4]} or "1:6,4" into each player and their numbers, both still as typed."""
    if isinstance(drew, Mapping):
        return list(drew.items())
    before, *parts = re.split(r"(\d+)\s*[:=]", str(drew))
    if before.strip(" ['\"]"):
        raise CfsimError("Write draws as player:numbers, as in ", Argument("drew", "1:6,4"), ".")
    return list(zip(parts[::2], parts[1::2], strict=True))
