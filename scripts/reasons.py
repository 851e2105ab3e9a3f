"""Measure how well reasons work, and write the figures under "Reasons" in docs/statistics.md.

    python scripts/reasons.py plain stable holdings [--keep FOLDER]
    python scripts/reasons.py waiting --baseline FOLDER    a checkout of the release to compare with
    python scripts/reasons.py items --items FILE --key FILE
    python scripts/reasons.py score --answers FILE --key FILE

The first line takes about ten minutes of one core. With --keep, it continues where it was stopped.
With another --seed, the figures are only printed.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count, groupby, islice
from pathlib import Path

import blind_reasons
import pandas as pd
from judging import PAGE, Checkpoints, as_typed
from measuring import FRESH_SEED, ROOT, fill, machine, markdown_table
from plain_positions import KINDS, Maker

import cfsim
from cfsim.advice.causes import gaps_by_cause
from cfsim.advice.grading import GRADES, is_choice
from cfsim.advice.holdings import SampledHands
from cfsim.advice.judge import USUAL_SAMPLES, judge
from cfsim.advice.lineups import Lineup
from cfsim.advice.playouts import Playouts
from cfsim.advice.reasons import Reason, reason_against
from cfsim.game.record import Decision, decisions
from cfsim.game.replay import replay_with_hands
from cfsim.strategies.builtin.master import master

TABLE_SIZES = 2, 4, 6
CASUAL_PLAYER = "level:n=4"
_ONE_ROUND = cfsim.Rules(rounds="one")
_LEAST_SUSPECTED_COST = 2.0  # by the network alone; judging every move would take far longer
_MORE_SAMPLES = 16
_TIMED_DEALS = 3  # for each kind of player and size of table
_MOST_ATTEMPTS = 40  # to make one position


def choices(player: str, players: int, seed: int) -> Iterator[tuple[cfsim.Record, list[Decision]]]:
    """Yield the real choices of each round of fresh games, in a random order and without scores."""
    rng = random.Random(seed)
    for number in count():
        record = cfsim.simulate(f"{player}*{players}", players, seed=seed * 1000 + number).replay(0)
        for _, group in groupby(filter(is_choice, decisions(record)), lambda each: each.round):
            found = [
                each._replace(view=replace(each.view, totals=(0,) * players)) for each in group
            ]
            yield record, rng.sample(found, len(found))


def plain_reasons(kind: str, seed: int) -> list[tuple[str, int]]:
    """Return ten first sentences, each with how many positions were made to find its own.

    A position is kept if the judge finds an intended move clearly the best, whatever the reason.
    """
    rng = random.Random(f"{seed} {kind}")
    found = []
    for number in range(10):
        maker = Maker(TABLE_SIZES[number % len(TABLE_SIZES)], rng)
        for made in range(1, _MOST_ATTEMPTS):
            view, better, worse = KINDS[kind].make(maker)
            judged = judge(view)
            worse = worse or judged.moves[1]
            if judged.best in better and judged.cost(worse).low > GRADES["slip"]:
                found.append((re.split(r"(?<=\.) ", reason_against(judged, worse).text)[0], made))
                break
        else:
            raise SystemExit(f"No position was found for {kind}. Check how they are made.")
    return found


def check_plain(checkpoints: Checkpoints, seed: int) -> str:
    rows = []
    for number, (kind, (_, words)) in enumerate(KINDS.items()):
        found = checkpoints.kept(f"plain-{seed}-{number}", plain_reasons, kind, seed)
        missed = [sentence for sentence, _ in found if not re.search(words, sentence)]
        for sentence in missed:
            print(f"Not {kind}: {sentence}")
        rows.append((kind, len(found) - len(missed), sum(made for _, made in found)))
    rows.append(("all", sum(row[1] for row in rows), sum(row[2] for row in rows)))
    lines = [
        [kind, f"{named} of {60 if kind == 'all' else 10}", made] for kind, named, made in rows
    ]
    return markdown_table(["reason", "named", "positions made"], lines)


def mistakes(players: int, seed: int) -> Iterator[Reason]:
    """Yield the reason against at most one mistake of each round among casual players."""
    network = master.seated(cfsim.Rules(), players)
    for _, in_round in choices(CASUAL_PLAYER, players, seed):
        for _, _, view, played in in_round:
            values = network.values(view)
            if values.max() - values[view.moves.index(played)] < _LEAST_SUSPECTED_COST:
                continue
            judged = judge(view)
            if judged.cost(played).value >= GRADES["mistake"] and judged.cost(played).sign > 0:
                yield reason_against(judged, played)
                break


def parts_with_more_samples(reason: Reason, seed: int) -> dict[str, float]:
    """Play the two moves out on other deals, 16 times as many and from 16 times the pools."""
    view = reason.view
    assert reason.better and reason.worse
    if reason.samples == 1:
        return dict(reason.parts)
    usual = USUAL_SAMPLES[view.highest]
    lineup = Lineup.against(None, view.rules, view.players)
    steps = Playouts(view, lineup, _MORE_SAMPLES * usual, seed).traces(
        [reason.better, reason.worse]
    )
    traces = next(each for each in steps if each.deals.size >= _MORE_SAMPLES * reason.samples)
    return {cause: float(gaps.mean()) for cause, gaps in gaps_by_cause(view, traces).items()}


def check_stable(checkpoints: Checkpoints, seed: int, how_many: int) -> str:
    rows = []
    for place, players in enumerate(TABLE_SIZES):
        share = len(range(place, how_many, len(TABLE_SIZES)))
        for number, reason in enumerate(islice(mistakes(players, seed), share)):
            name = f"stable-{seed}-{players}-{number}"
            sure = checkpoints.kept(name, parts_with_more_samples, reason, seed)
            behind = max(sure.values()) - sure[reason.parts[0].cause]
            is_named = reason.parts[0] in reason.clear_parts
            rows.append((str(players), is_named and behind == 0, is_named and behind <= 1, 1))
    frame = pd.DataFrame(rows, columns=["players", "largest", "near", "count"])
    sums = frame.groupby("players").sum()
    sums.loc["all"] = sums.sum()
    lines = [[name, f"{row[0]} of {row[2]}", row[1]] for name, *row in sums.itertuples()]
    return markdown_table(["players", "still the largest", "or within a point of it"], lines)


def chances_and_hands(
    player: str, players: int, is_typed: bool, positions: int, seed: int
) -> list[tuple[str, float, bool]]:
    """Set each stated chance beside the real hands."""
    pairs = []
    lineup = Lineup.against(None, cfsim.Rules(), players)
    for record, in_round in islice(choices(player, players, seed), positions):
        _, round_, real, _ = in_round[0]
        steps = list(replay_with_hands(record.rules, record.rounds[round_]))
        hands = steps[len(real.events) - 1][1].hands
        view = as_typed(real) if is_typed else real
        sampled = SampledHands(Playouts(view, lineup, USUAL_SAMPLES[view.highest], 0))
        shift = real.seat - view.seat
        for seat, tile, chance in sampled.doubles():
            pairs.append(("double", chance, tile in hands[(seat + shift) % players]))
        for seat, number, chance in sampled.lacks():
            hand = hands[(seat + shift) % players]
            pairs.append(("lack", chance, not any(number in tile for tile in hand)))
    return pairs


def check_holdings(checkpoints: Checkpoints, seed: int, how_many: int) -> str:
    cases = {
        "`master`s": ("master", False, 2 * how_many),
        f"`{CASUAL_PLAYER}`": (CASUAL_PLAYER, False, how_many),
        "typed": ("master", True, how_many // 5),
    }
    columns = {}
    for number, (title, (player, is_typed, positions)) in enumerate(cases.items()):
        pairs = [
            pair
            for players in TABLE_SIZES
            for pair in checkpoints.kept(
                f"holdings-{seed}-{number}-{players}",
                chances_and_hands,
                *(player, players, is_typed, 2 * positions // players, seed),
            )
        ]
        frame = pd.DataFrame(pairs, columns=["kind", "stated", "true"])
        for kind, part in frame.groupby("kind") if number == 0 else [("both", frame)]:
            tenths = part.groupby((part.stated * 10).astype(int).clip(upper=9))
            columns[f"{title}: {kind}s".removesuffix(": boths")] = {
                tenth: f"{100 * (each.true.mean() - each.stated.mean()):+z.1f} ({len(each):,})"
                for tenth, each in tenths
            }
    lines = [
        [f"{10 * k}–{10 * k + 10}%", *(column.get(k, "") for column in columns.values())]
        for k in range(10)
    ]
    return markdown_table(["stated", *columns], lines)


_TIMER = """
import json, sys, tempfile, time
from contextlib import suppress
from pathlib import Path
import cfsim

with suppress(ImportError), tempfile.TemporaryDirectory() as folder:
    from cfsim.advice import review_cache
    review_cache.folder = lambda: Path(folder)

def seconds(work, items):
    start = time.process_time()
    for item in items:
        work(item)
    return time.process_time() - start

records = {path: cfsim.load(path) for path in sorted(Path(sys.argv[1]).glob("*.json"))}
views = [record.view(move) for record in records.values() for move in (8, 14)]
views = [view for view in views if len(view.moves) > 1]
for view in views[:: len(views) // 6]:
    repr(cfsim.advise(view, samples=32))
times = {"a hint": seconds(lambda view: repr(cfsim.advise(view)), views)}
for name in "casual", "random":
    own = [record for path, record in records.items() if name in path.name]
    times[f"a review of a {name} player"] = seconds(lambda each: cfsim.review(each, seat=0), own)
print(json.dumps(times))
"""


def check_waiting(baseline: Path, seed: int) -> str:
    """Time both versions on the same saved rounds, in processor time."""
    with tempfile.TemporaryDirectory() as folder:
        for name, player in ("casual", CASUAL_PLAYER), ("random", "random"):
            for players in TABLE_SIZES:
                table = f"{player}*{players}"
                result = cfsim.simulate(table, _TIMED_DEALS * players, seed=seed, rules=_ONE_ROUND)
                for deal in range(_TIMED_DEALS):
                    result.replay(deal * players).save(f"{folder}/{name}-{players}-{deal}.json")

        def times(source: Path) -> dict[str, float]:
            environment = os.environ | {"PYTHONPATH": str(source.resolve())}
            command = [sys.executable, "-c", _TIMER, folder]
            printed = subprocess.check_output(command, cwd=folder, env=environment)
            return dict(json.loads(printed))

        with ThreadPoolExecutor() as threads:  # side by side, so that any other load is shared
            before, now = threads.map(times, [baseline, ROOT])
    lines = [[name, f"{now[name] / before[name]:.2f}"] for name in now]
    return markdown_table([f"on {machine()}", "times as long"], lines)


def write_items(items: Path, key: Path, seed: int) -> None:
    rounds = zip(*(mistakes(players, seed + 1) for players in TABLE_SIZES), strict=True)
    reasons = list(islice((reason for each in rounds for reason in each), 50))
    blind_reasons.write_items(reasons, items, key, random.Random(seed))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    tasks = "plain", "stable", "holdings", "waiting", "items", "score"
    parser.add_argument("tasks", nargs="+", choices=tasks)
    parser.add_argument("--seed", type=int, default=FRESH_SEED)
    parser.add_argument("--positions", type=int, default=200, help="scales stable and holdings")
    for name in "keep", "baseline", "items", "key", "answers":
        parser.add_argument(f"--{name}", type=Path)
    options = parser.parse_args()
    needs = {"waiting": ["baseline"], "items": ["items", "key"], "score": ["answers", "key"]}
    for task in options.tasks:
        for name in needs.get(task, []):
            if getattr(options, name) is None:
                parser.error(f"{task} needs --{name}")
    with tempfile.TemporaryDirectory() as scratch:
        checkpoints = Checkpoints(options.keep or Path(scratch))
        for task in options.tasks:
            if text := run(task, options, checkpoints):
                print(text, flush=True)
                if options.seed == FRESH_SEED:
                    fill(PAGE, f"reasons-{task}", text)


def run(task: str, options: argparse.Namespace, checkpoints: Checkpoints) -> str:
    match task:
        case "plain":
            return check_plain(checkpoints, options.seed)
        case "stable":
            return check_stable(checkpoints, options.seed, options.positions)
        case "holdings":
            return check_holdings(checkpoints, options.seed, options.positions)
        case "waiting":
            return check_waiting(options.baseline, options.seed)
        case "score":
            right, total = blind_reasons.score(options.answers, options.key)
            return f"It picked the better move in {right} of {total} (model-labelled)."
    write_items(options.items, options.key, options.seed)
    return ""


if __name__ == "__main__":
    main()
