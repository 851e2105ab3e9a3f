"""Put players' claims to the test, and write everything in results/ that is about them.

    python scripts/study.py [--quick] [--out FOLDER] [--work FOLDER]

It takes about an hour of one core, most of it for champion. --quick plays only enough to
show that the script works. --work keeps champion's games, to resume or to share with strength.py.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import study_text
from claims import CLAIMS, KEEPS, THRESHOLDS, Claim
from measuring import CHAMPION_GAMES, ROOT, Row, measure

import cfsim
from cfsim.notation.rule_words import rules_title
from cfsim.plots import style

CHOOSING_SEED = 11


@dataclass(frozen=True)
class Effort:
    tables: tuple[int, ...] = (2, 4, 6)
    choosing_games: int = 36_000
    games: int = 180_000
    generations: int = 50
    is_quick: bool = False


QUICK = Effort((2,), 200, 400, 1, is_quick=True)


def settle(claim: Claim, effort: Effort) -> list[Row]:
    """Choose the best candidate on one seed, and measure it on another."""
    rows = []
    for changes in [{}, *claim.house_rules][: 1 if effort.is_quick else None]:
        rules = cfsim.Rules(**claim.rules | changes)
        for players in effort.tables:
            candidates = claim.candidates[: 2 if effort.is_quick else None]
            trials = [
                measure(
                    c,
                    claim.baseline,
                    players,
                    effort.choosing_games,
                    rules=rules,
                    seed=CHOOSING_SEED,
                )
                for c in candidates
            ]
            best = max(zip(candidates, trials, strict=True), key=lambda pair: pair[1]["win_rate"])
            confirmed = measure(best[0], claim.baseline, players, effort.games, rules=rules)
            change = ", ".join(f"{name}={value}" for name, value in changes.items())
            context = {"claim": claim.number, "change": change, "rules": rules_title(rules)}
            rows.append(context | {"baseline": claim.baseline} | confirmed)
    print(f"claim {claim.number} settled", flush=True)
    return rows


def doubles_study(effort: Effort) -> list[Row]:
    """Every way of saving doubles, on the choosing seed."""
    keeps, thresholds = (KEEPS[:1], THRESHOLDS[:2]) if effort.is_quick else (KEEPS, THRESHOLDS)
    rows = []
    for players in effort.tables:
        swept = cfsim.sweep(
            ["block-with-chickie", f"doubles-first*{players - 1}"],
            over={"keep": keeps, "threshold": thresholds},
            games=effort.choosing_games,
            seed=CHOOSING_SEED,
        )
        points = swept.to_dict()["points"]
        rows += [{"players": players} | point["at"] | point["strategies"][0] for point in points]
    return [row | {"keep": "all" if row["keep"] == "None" else str(row["keep"])} for row in rows]


def own_score(effort: Effort) -> list[Row]:
    """The same features, trained to take few points and trained to finish ahead."""
    rows = []
    for players in effort.tables:
        for objective in "score", "margin":
            tuning = cfsim.tune(
                players=players,
                objective=objective,
                generations=effort.generations,
                games=effort.games // 90,
                seed=CHOOSING_SEED,
            )
            row = measure(tuning.strategy, "doubles-first", players, effort.games)
            rows.append({"objective": objective} | row)
    return rows


def skill(effort: Effort, work: Path | None) -> list[Row]:
    """Ever better players, each among `doubles-first`."""
    rows = []
    for players in effort.tables:
        for name in "random", "greedy", "rule-card", "expert":
            rows.append(measure(name, "doubles-first", players, effort.games))
        if effort.is_quick:
            rows.append(measure("champion:samples=4", "doubles-first", players, 4))
        elif players in CHAMPION_GAMES:
            games = CHAMPION_GAMES[players]
            rows.append(measure("champion", "doubles-first", players, games, work=work))
    return [row | {"name": row["name"].partition(":")[0]} for row in rows]


def luck(effort: Effort) -> list[Row]:
    rows = []
    for players in effort.tables:
        for name in "greedy", "rule-card", "expert":
            table = [name, f"doubles-first*{players - 1}"]
            result = cfsim.simulate(table, effort.games, seed=CHOOSING_SEED)
            seats = result.by_seat().loc[name]["win_rate"]
            row = {"players": players, "name": name, "seat_spread": seats.max() - seats.min()}
            rows.append(row | (result.variance_shares() or {}))
    return rows


def main_job(effort: Effort, out: Path) -> None:
    games = effort.games if effort.is_quick else 1_000_000
    result = cfsim.simulate("greedy,doubles-first", games, seed=1)
    (out / "main-job.txt").write_text(f"$ {result.command}\n{result}\n", encoding="utf-8")
    style.save(result.plot(), out / "main-job.png")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--out", type=Path, help="default: results/, except with --quick")
    parser.add_argument("--work", type=Path)
    options = parser.parse_args(arguments)
    if options.quick and not options.out:
        parser.error("--quick needs --out, so that it does not replace the real results")
    effort, out = QUICK if options.quick else Effort(), options.out or ROOT / "results"
    out.mkdir(exist_ok=True)
    main_job(effort, out)
    tables = {
        "doubles": doubles_study(effort),
        "claims": [row for claim in CLAIMS for row in settle(claim, effort)],
        "own-score": own_score(effort),
        "luck": luck(effort),
        "skill": skill(effort, options.work),
    }
    for name, rows in tables.items():
        pd.DataFrame(rows).round(5).to_csv(out / f"{name}.csv", index=False)
    study_text.write(out)


if __name__ == "__main__":
    main()
