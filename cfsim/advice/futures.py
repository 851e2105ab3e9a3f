"""The chance of winning a game, estimated from simulated rounds.

Rounds are independent. So whole games are simulated once for each line-up, and the points of their
last rounds are added to the current scores.
"""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from cfsim.advice.lineups import Lineup
from cfsim.arrays import Array
from cfsim.engine.stepping import Engine, answer_all
from cfsim.errors import CfsimError
from cfsim.files.writing import write_whole
from cfsim.game import chance
from cfsim.network.weights import npz_bytes, read_npz
from cfsim.progress import Progress
from cfsim.runs.machine import cores
from cfsim.simd.disk_cache import cache_folder
from cfsim.stats.batches import BATCHES

GAMES = {6: 4096, 9: 2048, 12: 1024, 15: 512, 18: 256}
"""By set. A larger set's games take longer, and have more rounds to mix."""
_SEED = 20_261_229
_GAMES_AT_ONCE = 128
_FUTURES_PER_BATCH = 512
_MOST_CELLS = 2**21  # compared at once
_lock = threading.Lock()


def win_chances(lineup: Lineup, totals: Array, rounds_left: int) -> Array:
    """Give each seat's chance of winning from some totals. A tie is a share of a win.

    Both arrays are by batch, case and seat. Each batch has games of its own.
    """
    with _lock:  # so that threads do not each play the games
        if rounds_left not in lineup.cache:
            lineup.cache[rounds_left] = _futures(lineup, rounds_left)
        futures = lineup.cache[rounds_left]
    step = max(_MOST_CELLS // futures[0].size, 1)
    chances = np.empty(totals.shape)
    for batch in range(BATCHES):
        for first in range(0, totals.shape[1], step):
            cases = slice(first, first + step)
            finals = totals[batch, cases, :, None].astype(np.int32) + futures[batch]
            wins = finals == finals.min(axis=1, keepdims=True)
            shares = np.float32(1) / wins.sum(axis=1, dtype=np.float32, keepdims=True)
            chances[batch, cases] = (wins * shares).mean(axis=2, dtype=float)
    return chances


def _futures(lineup: Lineup, rounds_left: int) -> Array:
    """Give the points still to come, by batch, seat and future."""
    players = lineup.players
    if not rounds_left:
        return np.zeros((BATCHES, players, 1), np.int32)
    if "games" not in lineup.cache:
        lineup.cache["games"] = _played(lineup)
    rounds = lineup.cache["games"][-rounds_left:]
    by_batch = rounds.reshape(rounds_left, players, BATCHES, -1).transpose(0, 2, 1, 3)
    games = by_batch.shape[-1]
    # If all seats play alike, each outcome is equally likely with the seats rotated.
    turns = range(players if lineup.is_uniform else 1)
    mixes = max(_FUTURES_PER_BATCH // (games * len(turns)), 1)
    mixed = [
        sum(np.roll(points, mix * number, axis=-1) for number, points in enumerate(by_batch))
        for mix in range(mixes)
    ]
    futures = np.concatenate(mixed, axis=-1)
    return np.concatenate([np.roll(futures, turn, axis=1) for turn in turns], axis=-1)


def _played(lineup: Lineup) -> Array:
    """Give the points of whole games, by round, seat and game. Those of built-ins are cached."""
    path = _path_of(lineup)
    if path:
        with suppress(CfsimError, KeyError):
            return read_npz(path, "games")["points"]
    keys = chance.deal_key(_SEED, np.arange(GAMES[lineup.rules.set], dtype=np.uint64))
    parts = keys.reshape(-1, _GAMES_AT_ONCE)
    played = []
    with (
        ThreadPoolExecutor(cores()) as threads,
        lineup.naming_failures(),
        Progress(len(keys)) as bar,
    ):
        for part in threads.map(partial(_play, lineup), parts):
            played.append(part)
            bar.advance(_GAMES_AT_ONCE)
    points = np.concatenate(played, axis=-1)
    if path:
        with suppress(CfsimError):
            write_whole(path, npz_bytes({"points": points}))
    return points


def _play(lineup: Lineup, keys: Array) -> Array:
    policies, answerers = lineup.ways()
    engine = Engine(lineup.rules, lineup.players, policies, rotates=False)
    policy_at = np.arange(lineup.players)[:, None].repeat(len(keys), axis=1)
    points, _ = engine.play(keys, policy_at, partial(answer_all, answerers=answerers))
    return np.asarray(points[:, 0], np.int32)


def _path_of(lineup: Lineup) -> Path | None:
    folder = cache_folder()
    if folder is None or not all(each.is_built_in for each in lineup.strategies):
        return None
    table = lineup.rules.to_dict(), [each.address for each in lineup.strategies]
    return folder / f"{hashlib.sha256(repr(table).encode()).hexdigest()[:32]}.npz"
