"""The engine's state: one struct, in which each lane is a round in play.

Only the size of the set is fixed at compile time. Every other rule is a field, so house rules
compile nothing.
"""

import math
from functools import cache
from itertools import filterfalse

from cfsim.engine.settings import rule_flags, rule_numbers
from cfsim.engine.tileset import LARGEST_HAND_COST, WORD, TileSet
from cfsim.game.round import Round
from cfsim.game.rules import LARGEST_PENALTY, MOST_PLAYERS, Rules
from cfsim.game.tiles import DOUBLE_BLANK, Tile, full_set
from cfsim.game.turns import is_drawn_tile_optional, may_play_drawn
from cfsim.simd.bytewise import works_in_bytes
from cfsim.simd.lanes import Range
from cfsim.simd.memory import EVERY_BLOCK, LANES, Field, Schema, rounded_up
from cfsim.simd.outside import ARRAY_PLACE
from cfsim.simd.shuffles import TABLE_PADDING, cheap_index_bits

MOST_PARAMETERS = 256
MOST_FAULTS = 2**15 - 1  # reasons for which a policy may ask Python
TO_KEEP_OR_LAY = MOST_FAULTS  # is one of them
PAIRS_TO_A_PAGE = 8  # of the yard
SPARE_ROWS = 4  # of the deck, since a shuffle's digits come in fours
HALF = 32  # a tile in `latest` is its high half times this, plus its low half
_MOST_PASSES = 100  # in the log of a round in which every tile is drawn and played
# The bits of `flags`, which say how a seat's round ended.
HOLDS_DOUBLE_BLANK = 1
FINISHED_ON_DOUBLE = 2
WENT_OUT = 4


def points_and_flags(round_: Round) -> tuple[list[int], list[int]]:
    """By seat, what the engine would report for a finished round of the readable game."""
    seats = range(len(round_.hands))
    points = [sum(round_.score(seat)) for seat in seats]
    return points, [_flags_of(round_, seat) for seat in seats]


def _flags_of(round_: Round, seat: int) -> int:
    flags = 0
    if DOUBLE_BLANK in round_.hands[seat]:
        flags |= HOLDS_DOUBLE_BLANK
    if round_.finished_on_double(seat):
        flags |= FINISHED_ON_DOUBLE
    if not round_.hands[seat]:
        flags |= WENT_OUT
    return flags


COUNTS = "opened", "draws", "passes", "tiles_left", "turns", "choices"
OPENED, DRAWS, PASSES, TILES_LEFT, TURNS, CHOICES = range(len(COUNTS))


def counts_of(round_: Round) -> list[list[int]]:
    """`COUNTS`, each by seat, for a finished round of the readable game."""
    counts = [[0] * len(round_.hands) for _ in COUNTS]
    counts[TILES_LEFT] = list(map(len, round_.hands))
    hands = list(map(set, round_.dealt.hands))
    latest_seat = None
    for seat, action, tile, _, playable in round_.events:
        if seat is None:  # the opening double was set aside
            continue
        starts_turn = bool(playable) and seat != latest_seat
        counts[TURNS][seat] += starts_turn
        latest_seat = seat if playable else None
        if tile is None:
            counts[PASSES][seat] += 1
        elif action == "draw":
            counts[DRAWS][seat] += 1
            hands[seat].add(tile)
            counts[CHOICES][seat] += _drawn_tile_gives_a_choice(round_.rules, tile, playable)
        else:
            counts[OPENED][seat] += not playable
            if starts_turn:
                others_fit = len([*filterfalse(playable.isdisjoint, hands[seat])]) > 1
                counts[CHOICES][seat] += others_fit or len(playable.intersection(tile)) > 1
            hands[seat].remove(tile)
    return counts


def _drawn_tile_gives_a_choice(rules: Rules, tile: Tile, playable: frozenset[int]) -> bool:
    ways = len(playable.intersection(tile))
    return may_play_drawn(rules) and ways + is_drawn_tile_optional(rules) > 1


@cache
def layout(highest: int) -> Schema:
    """The fields of the state, for the set whose highest number this is."""
    count = len(full_set(highest))
    words = count // WORD + 1
    all_numbers = 2 ** (highest + 1) - 1
    flag = (0, 1)
    word = (0, 2**WORD - 1)
    key = (0, 2**64 - 1)
    penalty = (0, LARGEST_PENALTY)
    number = (0, highest)
    numbers = (0, all_numbers)
    tiles = (0, count)
    rank = (0, count - 1)
    total = (0, 2**20)
    halves = (0, HALF * HALF)
    seat = (0, MOST_PLAYERS - 1)
    seat_or_none = (-1, MOST_PLAYERS - 1)
    size = (0, MOST_PLAYERS)
    planes = (highest + 1).bit_length()
    by_seat = (MOST_PLAYERS,)
    round_number = (0, 2 * highest)
    most_events = 2 * count + _MOST_PASSES

    def tile_sets(*shape: int, shared: bool = False) -> Field:
        return Field(word, (*shape, words), shared, wrap=TileSet)

    def shared(limits: Range | None, *shape: int) -> Field:
        return Field(limits, shape, shared=True)

    def fixed(limits: Range) -> Field:
        return Field(limits, shared=True, is_fixed=True)

    def lookup(limits: Range, *shape: int, entries: int = 1) -> Field:
        padded = rounded_up(entries, TABLE_PADDING)
        return Field(limits, (*shape, padded), shared=True, narrowest=8 if works_in_bytes() else 16)

    def chunk_count(bits: int) -> int:
        return math.ceil(bits / cheap_index_bits())

    in_play = {
        "open": Field(numbers),  # the numbers that can be played on
        "ends": Field(numbers, (planes,)),  # open ends by number, as bit planes
        "toes_left": Field(number),  # arms or toes still to fill
        "passes_left": Field(size),  # passes until the round is blocked; 0 once it is over
        "first_seat": Field(seat),  # the lane waits until this seat is reached
        "drawn": Field(tiles),  # tiles taken from `deck`
        "last_double": Field(seat_or_none),  # who laid the latest tile, if it was a double
        "unplayed": tile_sets(),
        "in_sight": Field(word, (2,)),  # the next of `yard_pairs`
        "just_lacked": Field(numbers),  # by the seat to move, if nothing in its hand fitted
        "just_drew": Field(tiles),  # how many tiles
        "legal": tile_sets(),  # what the seat to move may play
        "tile": Field(tiles),  # a policy's answer: a rank, or `no_tile`...
        "covers": Field(numbers),  # ...laid on the highest of these numbers that it fits
        "hands": tile_sets(MOST_PLAYERS),
        "deck": Field(rank, (count + SPARE_ROWS,), narrowest=8),  # in dealing order
        "yard_pairs": Field(word, (count // 2 // PAIRS_TO_A_PAGE + 1, PAIRS_TO_A_PAGE)),
        "policy_at": Field(seat, by_seat),  # by place in the cycle of players
    }
    as_dealt = {
        "deal_key": Field(key),
        "is_used": Field(flag),
        "dealt": tile_sets(MOST_PLAYERS),
        "opening": Field(number),
        "opened_by": Field(seat_or_none),
        "opened_before": Field(numbers),  # doubles that `highest-held` passes over
        "first_draw": Field(tiles),
    }
    for_views = {  # updated only while `keeps_views`
        "lacked": Field(numbers, by_seat),
        "still_lacked": Field(numbers, by_seat),
        "declined": Field(numbers, by_seat),
        "event_count": Field((0, most_events + 1)),  # one too many, once they no longer fit
        "asked": Field((0, MOST_FAULTS)),  # why the policy leaves this choice to Python, or 0
        "totals": Field(total, (MOST_PLAYERS, MOST_PLAYERS)),  # by rotation and seat
        "latest": Field(halves, (count,)),  # the tiles laid, only while `keeps_order`
        "roll": Field(None),  # `view.random()`, for a policy that goes lane by lane
    }
    log = {  # updated only while `keeps_events`. `events.py` describes it.
        "events": Field(word, (most_events + 1,)),
        "playable_at_events": Field(numbers, (most_events + 1,)),
    }
    position = {  # where rollouts start
        "first_dealt": shared(tiles),  # tiles of `deck` before this one are out of play
        "lanes_used": shared((0, LANES)),
        "from_open": shared(numbers),
        "from_ends": shared(numbers, planes),
        "from_toes_left": shared(number),
        "from_lacked": shared(numbers, MOST_PLAYERS),
        "from_still_lacked": shared(numbers, MOST_PLAYERS),
        "from_declined": shared(numbers, MOST_PLAYERS),
        "from_totals": shared(total, MOST_PLAYERS),
        "from_latest": shared(halves, count),
        "worth": Field(None),  # what a policy that cut the round short expected of it
    }
    outcome = {
        "points": Field((0, 2**15 - 1), by_seat),
        "flags": Field((0, 7), by_seat),
        "counts": Field((0, 2**15 - 1), (len(COUNTS), MOST_PLAYERS)),  # only while `keeps_counts`
    }
    progress = {
        "seat": shared(seat),
        "step": shared((0, 2**15 - 1)),  # turns so far, as if seat 0 had moved first
        "round": shared(round_number),
        "lead_seat": shared(seat),  # the round number modulo the players
        "rotation": shared(seat),
        "rotations": shared(size),  # how many of each deal's are played
        "place": shared(seat),  # of the seat to move, in the cycle of players
        "busy": shared((0, EVERY_BLOCK)),  # a bit for each block that has a round in play
        "turns_in_sight": shared(size),  # until `in_sight` must be filled again
        "policy": shared(seat),  # the one being called
        "any_asked": shared(flag),
        "is_waiting": shared(flag),  # in mid-turn, for answers
        "first_deal": shared((0, 2**62)),  # the deal in lane 0
        "end_deal": shared((0, 2**62)),
        **dict.fromkeys(["all_keys", "all_policy_at", "all_outcomes"], ARRAY_PLACE),  # by deal
    }
    players = {
        "players": shared((2, MOST_PLAYERS)),
        "keeps_views": shared(flag),
        "keeps_order": shared(flag),
        "keeps_events": shared(flag),
        "keeps_counts": shared(flag),
        "keepers": shared(word),  # a bit for each policy that asks Python about keeping tiles
        "keeps_history": shared(flag),
        "stops_at": shared(word),  # a bit for each place at which the engine always waits
        "policies": shared(key, MOST_PLAYERS),  # addresses
        "memories": shared(key, MOST_PLAYERS),  # the address of each policy's own struct, if any
        "byte_state": shared(key),  # the address of the struct of `byte_turns.py`, if it is used
        "policies_at": shared(word, MOST_PLAYERS),  # by place, a bit for each that any lane has
        "parameters": shared(None, MOST_PLAYERS, MOST_PARAMETERS),
    }
    rules = {
        "hand_sizes": shared(tiles, MOST_PLAYERS),
        "yard_start": fixed(tiles),  # in the deck
        "has_extra_steps": fixed(flag),  # whether a rule, or keeping views, slows each turn
        **{name: fixed(span) for name, (_, span) in rule_numbers(Rules(set=highest), 2).items()},
        **dict.fromkeys(rule_flags(Rules()), fixed(flag)),
    }
    about_tiles = {
        "all_tiles": tile_sets(shared=True),
        "doubles": tile_sets(shared=True),
        "numbers": shared(number, highest + 1),  # only its length is used
        "rank_of": lookup(rank, entries=count),  # by place in `full_set`
        "high": lookup(number, entries=count + 1),
        "low": lookup(number, entries=count + 1),
        "cost": lookup((0, LARGEST_PENALTY + 2 * highest), entries=count + 1),
        "numbers_on": lookup(word, highest // WORD + 1, entries=count + 1),
        "double_cost": lookup(penalty),
        "suits": lookup(word, words),
        "double_of": lookup(word, words),
        "chunk_suits": lookup(word, chunk_count(highest + 1), words),
        "chunk_costs": lookup((0, LARGEST_HAND_COST), words, chunk_count(WORD)),
    }
    return Schema(
        progress
        | rules
        | about_tiles
        | in_play
        | as_dealt
        | for_views
        | outcome
        | players
        | position
        | log,
        highest=highest,
        words=words,
        tile_count=count,
        no_tile=count,
        all_numbers=all_numbers,
        most_events=most_events,
    )
