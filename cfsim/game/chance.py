"""Everything random in a game, as a pure function of the seed.

A seed keeps its games, so nothing here may change. The arithmetic is written so that it runs
alike on Python's ints, numpy's uint64 arrays and the engine's lanes.
"""

import secrets
from typing import Any

from cfsim.files.values import whole_number
from cfsim.game.tiles import Tile, full_set

Word = Any  # 64 random bits, in any of those three forms

_WORD = 2**64 - 1
LARGEST_SEED = _WORD
_HALF_WORD = 2**32 - 1
# A deal's numbered streams. Those below _SEATING are its rounds' shuffles.
_SEATING = 100
_LUCK = 200


def checked_seed(seed: object) -> int:
    """Give the user's seed, or a fresh one that is short enough to type."""
    if seed is None:
        return secrets.randbelow(10**9)
    return whole_number(seed, "The seed", 0, LARGEST_SEED)


def split(key: Word, index: Word) -> Word:
    """Give output `index` of SplitMix64 (Steele, Lea and Flood, 2014) seeded with `key`."""
    z = (key + ((index + 1) * 0x9E3779B97F4A7C15 & _WORD)) & _WORD
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB & _WORD
    return z ^ z >> 31


def sub_seed(seed: int, purpose: int) -> int:
    """Derive a seed for other deals, which a float and a JSON number hold exactly."""
    return int(split(seed, purpose) >> 11)


def deal_key(seed: Word, deal: Word) -> Word:
    return split(split(seed, 0), deal)


def seating_key(deal: Word) -> Word:
    return split(deal, _SEATING)


def luck_key(deal: Word, rotation: Word, round_number: Word, tiles_played: Word) -> Word:
    """Derive the key behind `view.random()` for one turn of one game."""
    return split(split(deal, _LUCK + rotation), round_number * 256 + tiles_played)


def first_call(high: Word, low: Word, covers: Word) -> Word:
    """Say where the calls to `view.random()` are counted from while this move is weighed."""
    return ((high * 32 + low) * 32 + covers + 1) << 32


def uniform(key: Word, call: Word) -> Any:
    return (split(key, call) >> 11) * 2.0**-53


def four_digits(key: Word, group: Word) -> list[Word]:
    """Give digits 4·group to 4·group + 3 of a shuffle, digit k being uniform on 0..k.

    32 bits serve two digits, so each pair's chance is right to a part in a million
    (on double-eighteen, a part in 100,000).
    """
    bits = split(key, group)
    digits = []
    for first, fraction in (0, bits & _HALF_WORD), (2, bits >> 32):
        for k in first, first + 1:
            scaled = fraction * (4 * group + k + 1)
            digits.append(scaled >> 32)
            fraction = scaled & _HALF_WORD
    return digits


def permutation(key: int, size: int) -> list[int]:
    """Shuffle the numbers below `size`.

    This is Fisher-Yates on values: place k takes digit k, and the place that had it takes k.
    """
    digits = [digit for group in range((size + 3) // 4) for digit in four_digits(key, group)]
    values = list(range(size))
    place_of = list(range(size))
    for k, digit in enumerate(digits[:size]):
        values[place_of[digit]] = k
        place_of[k] = place_of[digit]
        values[k] = digit
        place_of[digit] = k
    return values


def shuffled_set(deal: int, round_number: int, highest: int) -> list[Tile]:
    """List the tiles of one round of the deal with key `deal`, in dealing order."""
    tiles = full_set(highest)
    return [tiles[index] for index in permutation(split(deal, round_number), len(tiles))]
