"""The tables of results/README.md, and its figures, from the CSV files beside it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import Row, fill, margin, markdown_table, wins

from cfsim.reports import style
from cfsim.reports.cards import glossary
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


def _card_tables(lines: list[Row], judged: list[Row]) -> dict[str, str]:
    by_text = {(row["players"], row["text"]): row for row in judged}
    cells: dict[str, list[list[str]]] = {}
    for row in lines:
        own = cells.setdefault(f"{row['kind']}-{row['players']}", [])
        own.append([f"{len(own) + 1}. {row['text']}", points(estimate_in(row, "gain"), "+")])
        if row["kind"] == "pocket":
            own[-1].append(points(estimate_in(by_text[row["players"], row["text"]], "lead"), "+"))
    headers = ["line", "points a game", "the judge: points a choice"]
    return {name: markdown_table(headers[: len(rows[0])], rows) for name, rows in cells.items()}


def _words(lines: list[Row]) -> str:
    return "\n".join(f"- {meaning}" for meaning in glossary([row["text"] for row in lines]))


def tables(folder: Path) -> dict[str, str]:
    names = "lines", "judged", "cards", "hurrying", "tips", "keeping", "own-score", "luck"
    lines, judged, cards, hurrying, tips, keeping, own_score, luck = (
        rows_of(folder / f"{name}.csv") for name in names
    )
    aims = {"score": "take few points", "margin": "finish ahead"}
    return {
        **_card_tables(lines, judged),
        "words": _words(lines),
        "cards": pivot(
            "wins against",
            cards,
            lambda r: f"[{r['kind']}-{r['players']}.toml]({r['kind']}-{r['players']}.toml)",
            lambda r: f"`{r['field']}`",
            wins,
        ),
        "hurrying": pivot(
            "laying it at once",
            hurrying,
            lambda r: r["tile"],
            lambda r: r["rules"],
            lambda r: points(estimate_in(r, "worth"), "+"),
        ),
        "tips": pivot(
            "tip",
            tips,
            lambda r: r["words"],
            _table_of,
            lambda r: f"{r['effect']}: {points(estimate_in(r, 'gain'), '+')}",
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
            "skill's share; games to lead",
            luck,
            lambda r: f"`{r['name']}`",
            lambda r: f"{r['players']} players",
            lambda r: f"{r['skill_share']:.0%}; {r['games_to_lead']:,.0f}",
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


def lengths_figure(rows: list[Row]) -> Any:
    sizes = sorted({row["players"] for row in rows})
    caption = "Each card cut down to its most valuable lines; standard rules; 95% intervals"
    figure, axes = style.stacked(*[2.9] * len(sizes), caption=caption)
    for ax, size in zip(axes, sizes, strict=True):
        at_size = [row for row in rows if row["players"] == size]
        for index, (kind, label) in enumerate({"pocket": "in order", "points": "points"}.items()):
            own = {r["lines"]: estimate_in(r, "win_rate") for r in at_size if r["kind"] == kind}
            style.line(ax, index, label, own)
        [master] = [row["win_rate"] for row in at_size if row["kind"] == "master"]
        for name, rate in ("expert", 1 / size), ("master", master):
            ax.axhline(rate, color=style.GREY, linewidth=1)
            ax.annotate(name, (0, rate), xytext=(0, 3), textcoords="offset points", size=9)
        ax.set(ylabel="games won", ylim=(0, 1.15 * master), xlabel="lines on the card")
        style.as_percent(ax.yaxis)
        style.whole_ticks(ax.xaxis)
        style.title(ax, f"{size} players, among experts")
    axes[0].legend(frameon=False, fontsize=9, loc="lower right")
    return figure


def write(folder: Path) -> None:
    for name, table in tables(folder).items():
        fill(folder / "README.md", name, table)
    style.save(doubles_figure(rows_of(folder / "doubles.csv")), folder / "doubles.png")
    style.save(lengths_figure(rows_of(folder / "lengths.csv")), folder / "lengths.png")
