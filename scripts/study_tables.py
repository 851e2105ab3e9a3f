"""The tables of results/README.md, and its figures, from the CSV files beside it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from measuring import ROOT, Row, fill, margin, markdown_table, wins

from cfsim.experiments.study.tips import better_rival
from cfsim.reports import style
from cfsim.reports.colours import colours_of
from cfsim.reports.grids import points
from cfsim.stats.intervals import Estimate, estimate_in
from cfsim.words import listed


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
        worth = points(estimate_in(row, "gain"), "+")
        own.append([f"{len(own) + 1}. {row['text']}", row["reason"], worth])
        if row["kind"] == "pocket":
            own[-1].append(points(estimate_in(by_text[row["players"], row["text"]], "lead"), "+"))
    headers = ["line", "why", "points a game", "the judge: points a choice"]
    return {name: markdown_table(headers[: len(rows[0])], rows) for name, rows in cells.items()}


def _versions(cards: list[Row], kind: str, players: int) -> dict[tuple[int, ...], dict[str, Row]]:
    """Give a card's results by the numbers of the lines in use, fewest first, and by field."""
    found: dict[tuple[int, ...], dict[str, Row]] = {}
    for row in cards:
        if (row["kind"], row["players"]) == (kind, players):
            found.setdefault(tuple(map(int, str(row["lines"]).split())), {})[row["field"]] = row
    return {numbers: found[numbers] for numbers in sorted(found, key=len)}


def _strengths(cards: list[Row]) -> str:
    fields = list(dict.fromkeys(row["field"] for row in cards))
    rows = []
    for kind, players in dict.fromkeys((row["kind"], row["players"]) for row in cards):
        *shorter, whole = _versions(cards, kind, players).items()
        file = f"{kind}-{players}.toml"
        named = {f"[{file}]({file})": whole[1]}
        for numbers, results in reversed(shorter):
            named[f"{kind}-{players}, only {listed(list(map(str, numbers)))}"] = results
        rows += [
            [name, *(wins(results[field]) if field in results else "" for field in fields)]
            for name, results in named.items()
        ]
    return markdown_table(["wins against", *(f"`{field}`" for field in fields)], rows)


def lesson(lines: list[Row], cards: list[Row]) -> str:
    """The pocket card for two, in the order in which to learn it."""
    own = [row for row in lines if (row["kind"], row["players"]) == ("pocket", 2)]
    versions = _versions(cards, "pocket", 2)
    (idea,), beginner, whole = versions

    def numbered(numbers: tuple[int, ...]) -> str:
        return "\n".join(f"{k}. {own[number - 1]['text']}" for k, number in enumerate(numbers, 1))

    names = "the one idea", "the beginner's card", "the whole card"
    results = [
        [name, wins(by_field["expert"]), wins(by_field["master"])]
        for name, by_field in zip(names, versions.values(), strict=True)
    ]
    return "\n\n".join(
        [
            f"> {own[idea - 1]['text']}",
            "**A card for a beginner.** Go down the lines, and cross out the moves that break each "
            "one, unless that would leave no move. Then play your highest-scoring tile among the "
            "moves that are left.",
            numbered(beginner),
            "**The whole card** is used in the same way:",
            numbered(whole),
            markdown_table(
                ["two players: games won", "against `expert`", "against `master`"], results
            ),
        ]
    )


def _effect(tip: Row, tips: list[Row]) -> str:
    helpful = [r["name"] for r in tips if _table_of(r) == _table_of(tip) and r["effect"] == "helps"]
    return "second best" if better_rival(tip["name"], helpful) else str(tip["effect"])


def tables(folder: Path) -> dict[str, str]:
    names = "lines", "judged", "cards", "hurrying", "tips", "keeping", "own-score", "luck"
    lines, judged, cards, hurrying, tips, keeping, own_score, luck = (
        rows_of(folder / f"{name}.csv") for name in names
    )
    aims = {"score": "take few points", "margin": "finish ahead"}
    return {
        **_card_tables(lines, judged),
        "doubles": _doubles_table(rows_of(folder / "doubles.csv")),
        "cards": _strengths(cards),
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
            lambda r: f"{_effect(r, tips)}: {points(estimate_in(r, 'gain'), '+')}",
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
    if folder == ROOT / "results":
        text = lesson(rows_of(folder / "lines.csv"), rows_of(folder / "cards.csv"))
        for page in ROOT / "README.md", ROOT / "docs" / "cards.md":
            fill(page, "lesson", text)
    style.save(doubles_figure(rows_of(folder / "doubles.csv")), folder / "doubles.png")
    style.save(lengths_figure(rows_of(folder / "lengths.csv")), folder / "lengths.png")
