"""The tables of results/README.md, and its figure of the doubles, from the CSV files beside it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import Row, fill, margin, markdown_table, wins

import cfsim
from cfsim.reports import style
from cfsim.reports.grids import points
from cfsim.stats.intervals import estimate_in


def rows_of(path: Path) -> list[Row]:
    rows = pd.read_csv(path, dtype={"keep": str}).to_dict("records")
    return [{str(k): "" if pd.isna(v) else v for k, v in row.items()} for row in rows]


def pivot(
    corner: str,
    rows: Iterable[Row],
    down: Callable[[Row], str],
    across: Callable[[Row], str],
    cell: Callable[[Row], str],
) -> str:
    cells = {(down(row), across(row)): cell(row) for row in rows}
    names, columns = (dict.fromkeys(key[side] for key in cells) for side in (0, 1))
    lines = [[name, *(cells.get((name, column), "") for column in columns)] for name in names]
    return markdown_table([corner, *columns], lines)


def _table_of(row: Row) -> str:
    return f"{row['rules']}, {row['players']} players"


def _situations(rows: list[Row], explanation: str) -> str:
    lines = [
        [row["value"], f"{row['times']:.1f}", points(estimate_in(row, "worth"), "+")]
        for row in rows
        if (row["explanation"], row["by"]) == (explanation, "situation")
    ]
    return markdown_table(["situation", "times a game", "points a game"], lines)


def tables(folder: Path) -> dict[str, str]:
    situations, findings, tips, cards, keeping, own_score, luck = (
        rows_of(folder / f"{name}.csv")
        for name in ("situations", "findings", "tips", "cards", "keeping", "own-score", "luck")
    )
    aims = {"score": "take few points", "margin": "finish ahead"}
    return {
        "card": cfsim.find_strategy("table-card").description.partition("\n\n")[2],
        "cards": pivot("`table-card` wins", cards, _table_of, lambda r: f"`{r['field']}`", wins),
        **{name: _situations(situations, name) for name in ("standard", "family", "master")},
        "by-tile": pivot(
            "hurrying",
            (r for r in situations if r["by"] == "tile" and r["explanation"] != "master"),
            lambda r: r["value"],
            lambda r: r["explanation"],
            lambda r: points(estimate_in(r, "worth"), "+"),
        ),
        "findings": "\n\n".join(
            pivot(
                finding,
                (r for r in findings if r["finding"] == finding),
                _table_of,
                lambda r: f"`{r['field']}`",
                lambda r: points(estimate_in(r, "gain"), "+"),
            )
            for finding in dict.fromkeys(r["finding"] for r in findings)
        ),
        "tips": pivot(
            "tip",
            (r for r in tips if r["words"] != "card"),
            lambda r: r["words"],
            _table_of,
            lambda r: f"{r['effect']}: {margin(r)}",
        ),
        "keeping": pivot(
            "keep it", keeping, lambda r: r["keeps"], lambda r: f"{r['players']} players", margin
        ),
        "own-score": pivot(
            "trained to",
            own_score,
            lambda r: aims[r["objective"]],
            lambda r: f"{r['players']} players",
            lambda r: f"scores {r['mean_score']:.0f}, wins {wins(r)}",
        ),
        "luck": pivot(
            "strategy, deal, play",
            luck,
            lambda r: f"`{r['name']}`",
            lambda r: f"{r['players']} players",
            lambda r: ", ".join(f"{r[k]:.0%}" for k in ("strategy", "deal", "play")),
        ),
    }


def doubles_figure(rows: list[Row]) -> Any:
    sizes = sorted({row["players"] for row in rows})
    caption = "block-with-chickie among doubles-first, which has a margin of 0; 95% intervals"
    figure, axes = style.stacked(*[2.2] * len(sizes), caption=caption)
    for ax, size in zip(axes, sizes, strict=True):
        at_size = [row for row in rows if row["players"] == size]
        for index, keep in enumerate(dict.fromkeys(row["keep"] for row in at_size)):
            own = {r["threshold"]: estimate_in(r, "margin") for r in at_size if r["keep"] == keep}
            style.line(ax, index, f"saves {keep}", own)
        ax.axhline(0, color="#333333", linewidth=1)
        ax.set(ylabel="margin", xticks=sorted({row["threshold"] for row in at_size}))
        style.title(ax, f"{size} players")
    axes[-1].legend(frameon=False, fontsize=9, loc="lower right")
    axes[-1].set_xlabel("plays them once an opponent is down to this many tiles")
    return figure


def write(folder: Path) -> None:
    for name, table in tables(folder).items():
        fill(folder / "README.md", name, table)
    style.save(doubles_figure(rows_of(folder / "doubles.csv")), folder / "doubles.png")
