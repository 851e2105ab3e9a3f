"""Play each level against the one below, and write the table of docs/players.md.

    python scripts/ladder.py

It takes about five minutes of one core.
"""

from measuring import ROOT, fill, markdown_table, measure, wins

import cfsim
from cfsim.strategies.builtin.levels import HALVINGS

# Each has its table size, rules and games.
TABLES = {
    "heads-up": (2, cfsim.Rules(), 3000),
    "as one of four": (4, cfsim.Rules(), 3000),
    "heads-up, double-six": (2, cfsim.Rules(set=6), 3000),
    "heads-up, double-twelve": (2, cfsim.Rules(set=12), 600),
}


def main() -> None:
    lines = []
    for n in HALVINGS:
        below = f"level:n={n - 1}" if n - 1 in HALVINGS else "random"
        rows = [
            measure(f"level:n={n}", below, players, games, rules=rules)
            for players, rules, games in TABLES.values()
        ]
        lines.append([f"`level:n={n}`", *map(wins, rows)])
        print(*lines[-1], flush=True)
    table = markdown_table(["wins against the one below", *TABLES], lines)
    fill(ROOT / "docs" / "players.md", "ladder", table)


if __name__ == "__main__":
    main()
