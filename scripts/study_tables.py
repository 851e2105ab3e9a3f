"""The tables of results/README.md, and its figures, from the CSV files beside it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import Row, fill, margin, markdown_table, wins

from cfsim.reports import style
from cfsim.reports.cards import glossary
from cfsim.reports.colours import colours_of
from cfsim.reports.grids import points
from cfsim.stats.intervals import Estimate, estimate_in


def rows_of(path: Path) -> list[Row]:
    rows = pd.read_csv(path).to_dict("records")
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
        "doubles": _doubles_table(rows_of(folder / "doubles.csv")),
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


def _doubles_table(rows: list[Row]) -> str:
    lines = [
        [
            _table_of(one),
            f"`{one['blocker'].partition(':')[2]}`",
            wins(one),
            wins(other),
            f"{1 / one['players']:.1%}",
        ]
        for one, other in zip(rows[::2], rows[1::2], strict=True)
    ]
    sides = ["one blocker among dumpers", "one dumper among blockers"]
    return markdown_table(["table", "the best blocker", *sides, "an even share"], lines)


def doubles_figure(rows: list[Row]) -> Any:
    rule_sets = list(dict.fromkeys(row["rules"] for row in rows))
    caption = f"The best blocker for each table; {rows[0]['games']:,} games a point; 95% intervals"
    figure, axes = style.stacked(*[2.7] * len(rule_sets), caption=caption)
    sides = {
        "blocker": ("one blocker among dumpers", "block-with-chickie"),
        "dumper": ("one dumper among blockers", "doubles-first"),
    }
    colours = colours_of(name for _, name in sides.values())
    for ax, rules in zip(axes, rule_sets, strict=True):
        for index, (side, (label, name)) in enumerate(sides.items()):
            own = [row for row in rows if (row["rules"], row["side"]) == (rules, side)]
            leads = {row["players"]: _over_even_share(row) for row in own}
            style.line(ax, index, label, leads, colours[name])
        ax.axhline(0, color=style.GREY, linestyle=":")
        style.name_even_share(ax, 0)
        ax.set(xlabel="players", ylabel="percentage points")
        style.whole_ticks(ax.xaxis)
        style.title(ax, f"Win rate minus an even share: {rules} rules")
    axes[0].legend(frameon=False, fontsize=9, loc="upper right")
    return figure


def _over_even_share(row: Row) -> Estimate:
    return Estimate(*(100 * (rate - 1 / row["players"]) for rate in estimate_in(row, "win_rate")))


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
