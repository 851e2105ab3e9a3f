"""The study's write-up and figures. Every number and verdict is taken from its CSV tables."""

import textwrap
from pathlib import Path
from typing import Any

import pandas as pd
from claims import CLAIMS, Claim
from measuring import Row, margin, markdown_table, wins

import cfsim
from cfsim.plots import style
from cfsim.results.grids import points
from cfsim.stats.intervals import estimate_in
from cfsim.strategies.builtin.catalogue import built_ins

MATTERS = 0.005  # of win rate: less than this is not worth a player's attention


def effect(row: Row) -> int:
    """1 if the advice helps, -1 if it hurts, and 0 if it does neither surely enough to matter."""
    par = 1 / row["players"]
    is_sure = not row["win_rate_low"] <= par <= row["win_rate_high"]
    gain = row["win_rate"] - par
    return int(is_sure and abs(gain) >= MATTERS) * (1 if gain > 0 else -1)


def verdict(rows: list[Row]) -> str:
    standard = [row for row in rows if not row["change"]]
    helped = [row["players"] for row in standard if effect(row) > 0]
    if len(helped) == len(standard):
        exceptions = _places([row for row in rows if effect(row) <= 0])
        return f"**True**, except with {exceptions}" if exceptions else "**True**"
    others = _places(
        [r for r in rows if r["change"] and effect(r) > 0 and r["players"] not in helped]
    )
    if helped:
        exceptions = _places([r for r in rows if effect(r) <= 0 and r["players"] in helped])
        text = f"**Only** with {_listed(helped)} players"
        text += f", but not with {exceptions}" if exceptions else ""
        return text + (f"; also with {others}" if others else "")
    if others:
        return f"**False**, except with {others}"
    return "**False**" + (": it hurts" if all(effect(row) < 0 for row in standard) else ": no gain")


def _places(rows: list[Row]) -> str:
    changes = dict.fromkeys(row["change"] for row in rows)
    return ", or ".join(
        f"`{change}` ({_listed([r['players'] for r in rows if r['change'] == change])} players)"
        for change in changes
    )


def _values(row: Row) -> str:
    """Every parameter, since a label leaves out those that are at their default."""
    if row["name"].partition(":")[0] not in built_ins():
        return ""
    values = cfsim.find_strategy(row["name"]).params.items()
    return ", ".join(f"{name}={'all' if v is None else format(v, 'g')}" for name, v in values)


def _listed(items: list[Any]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} or {last}" if first else last


class Study:
    def __init__(self, folder: Path) -> None:
        def table(name: str) -> list[Row]:
            frame = pd.read_csv(folder / f"{name}.csv", dtype={"claim": str, "keep": str})
            rows = frame.to_dict("records")
            return [{str(k): "" if pd.isna(v) else v for k, v in row.items()} for row in rows]

        self.claims, self.doubles, self.skill = table("claims"), table("doubles"), table("skill")
        self.own_score, self.luck = table("own-score"), table("luck")
        self.sizes = sorted({row["players"] for row in self.claims})

    def of(self, number: str, *, standard: bool = False) -> list[Row]:
        return [r for r in self.claims if r["claim"] == number and not (standard and r["change"])]

    def player(self, name: str, players: int) -> Row | None:
        return next((r for r in self.skill if (r["name"], r["players"]) == (name, players)), None)

    def text(self) -> str:
        parts = [self._opening(), self._doubles(), self.overview(), "![Claims](claims.png)"]
        parts += ["## The claims one by one", *map(self._claim, CLAIMS)]
        parts += [self._own_score(), self._luck(), self.card("##")]
        return "\n\n".join(parts) + "\n"

    def _opening(self) -> str:
        return (
            "# How to play Chicken Foot: a measured account\n\n"
            "`python scripts/study.py` writes this page, its figures and its CSV tables.\n\n"
            "**Method.** One seat takes a piece of advice, and every other seat plays the same "
            "sensible player without it: `doubles-first`, unless another is named. Without the "
            "advice that seat would win an even share, with a margin of 0. Where the advice has a "
            "parameter, the value that won most on one seed is measured again on another, over "
            f"{self.claims[0]['games']:,} games. The game is the standard double-nine one unless a "
            "rule is named. Margin is the other seats' mean score minus one's own, in points a "
            "game. Brackets hold 95% intervals. Advice *helps* or *hurts* if it surely moves the "
            f"win rate, and by at least {100 * MATTERS:g} of a point.\n\n"
            "**Limits.** A verdict is about our reading of a tip, against these opponents. "
            "`cfsim strategies NAME` prints each reading."
        )

    def _doubles(self) -> str:
        rows = [
            [
                dump["players"],
                wins(dump),
                margin(dump),
                _values(save),
                wins(save),
                margin(save),
            ]
            for dump, save in zip(
                self.of("1", standard=True), self.of("2b", standard=True), strict=True
            )
        ]
        headers = ["players", "dumping, among greedy: wins", "margin", "best way to save them"]
        return (
            "## Dump doubles early, or save one to block?\n\n"
            f"- Dump them early, rather than treat them like any tile: {verdict(self.of('1'))}.\n"
            f"- Save some, to block a player who is down to one tile: {verdict(self.of('2'))}.\n"
            f"- Save some, but play them sooner: {verdict(self.of('2b'))}.\n"
            f"- Dump them early even if you are an expert: {verdict(self.of('1b'))}.\n\n"
            f"{markdown_table([*headers, 'saving, among dumpers: wins', 'margin'], rows)}\n\n"
            "`keep` is how many doubles are saved, until an opponent is down to `threshold` tiles. "
            "A threshold above the hand size saves none.\n\n"
            "![Every way of saving doubles](doubles.png)"
        )

    def overview(self) -> str:
        rows = [
            [claim.number, claim.words, verdict(self.of(claim.number))]
            + [f"{row['margin']:+z.1f}" for row in self.of(claim.number, standard=True)]
            for claim in CLAIMS
        ]
        blank = [""] * len(self.sizes)
        rows.append(["15", "Mind only your own score", self._own_score_verdict(), *blank])
        rows.append(["16", "It is nearly all luck", self._luck_verdict(), *blank])
        headers = ["", "claim", "verdict", *(f"margin, {size} players" for size in self.sizes)]
        return f"## Verdicts\n\n{markdown_table(headers, rows)}"

    def _claim(self, claim: Claim) -> str:
        words = {1: "helps", 0: "no gain", -1: "hurts"}
        rows = [
            [
                r["rules"],
                r["players"],
                _values(r),
                wins(r),
                margin(r),
                words[effect(r)],
            ]
            for r in self.of(claim.number)
        ]
        table = markdown_table(["rules", "players", "best value", "wins", "margin", ""], rows)
        summary = f"{verdict(self.of(claim.number))}. Tested as {claim.how}"
        return f"### {claim.number}. {claim.words}\n\n{summary}\n\n{table}"

    def _own_score_verdict(self) -> str:
        pairs = zip(self.own_score[::2], self.own_score[1::2], strict=True)
        refuted = [
            frugal["players"]
            for frugal, rival in pairs
            if frugal["mean_score_high"] < rival["mean_score_low"]
            and frugal["win_rate_high"] + MATTERS < rival["win_rate_low"]
        ]
        if len(refuted) == len(self.sizes):
            return "**False**: the player who takes fewer points wins less"
        return (
            f"**False** with {_listed(refuted)} players; else harmless" if refuted else "**True**"
        )

    def _own_score(self) -> str:
        aims = {"score": "take few points", "margin": "finish ahead"}
        rows = [
            [
                r["players"],
                aims[r["objective"]],
                points(estimate_in(r, "mean_score")),
                wins(r),
                margin(r),
            ]
            for r in self.own_score
        ]
        return (
            "### 15. Mind only your own score: fewer points mean more wins\n\n"
            f"{self._own_score_verdict()}. `cfsim tune` trained the same features twice, with "
            "different aims.\n\n"
            + markdown_table(["players", "trained to", "its own score", "wins", "margin"], rows)
        )

    def _luck_verdict(self) -> str:
        for size in self.sizes:
            rungs = [r for n in ("rule-card", "expert", "champion") if (r := self.player(n, size))]
            floors = [0.0, *(rung["margin_high"] for rung in rungs)]
            if any(rung["margin_low"] <= floor for rung, floor in zip(rungs, floors, strict=False)):
                return f"**Not refuted** when {size} play"
        return "**False**: each step up in skill pays, at every table size"

    def _luck(self) -> str:
        ladder = [
            [r["players"], f"`{r['name']}`", wins(r), margin(r), f"{r['games']:,}"]
            for r in self.skill
        ]
        shares = [
            [
                r["players"],
                f"`{r['name']}`",
                *(f"{r[k]:.0%}" for k in ("strategy", "deal", "play")),
                f"{100 * r['seat_spread']:.1f}",
            ]
            for r in self.luck
        ]
        headers = [
            "players",
            "player",
            "strategy",
            "deal",
            "play",
            "best seat minus worst, points of win rate",
        ]
        return (
            "### 16. It is nearly all luck: skill stops paying quickly\n\n"
            f"{self._luck_verdict()}.\n\n"
            f"{markdown_table(['players', 'player', 'wins', 'margin', 'games'], ladder)}\n\n"
            "A single game is noisy all the same. This is how the variance of a seat's margin "
            "divides: by which strategy sat there, by the deal whoever held it, and by how the "
            f"play happened to go.\n\n{markdown_table(headers, shares)}"
        )

    def card(self, heading: str) -> str:
        rules = cfsim.find_strategy("rule-card").description.partition("\n\n")[2]
        rows = []
        for size in self.sizes:
            card, best = self.player("rule-card", size), self.player("champion", size)
            assert card is not None
            kept = ["not measured"] * 2
            if best:
                edge = (card["win_rate"] - 1 / size) / max(best["win_rate"] - 1 / size, 1e-9)
                kept = [f"{edge:.0%}", f"{card['margin'] / best['margin']:.0%}"]
            rows.append([size, wins(card), margin(card), *kept])
        headers = ["players", "wins", "margin", "share of champion's extra wins", "of its margin"]
        return (
            f"{heading} The card\n\nGo down the list. A later rule only breaks an earlier one's "
            f"ties.\n\n{rules}\n\nThis is the strategy `rule-card`. Among players who dump doubles "
            f"first and then their dearest tile:\n\n{markdown_table(headers, rows)}"
        )

    def doubles_figure(self) -> Any:
        caption = "block-with-chickie among doubles-first, which has a margin of 0; 95% intervals"
        figure, axes = style.stacked(*[2.2] * len(self.sizes), caption=caption)
        for ax, size in zip(axes, self.sizes, strict=True):
            rows = [row for row in self.doubles if row["players"] == size]
            for index, keep in enumerate(dict.fromkeys(row["keep"] for row in rows)):
                own = {r["threshold"]: estimate_in(r, "margin") for r in rows if r["keep"] == keep}
                style.line(ax, index, f"saves {keep}", own)
            ax.axhline(0, color="#333333", linewidth=1)
            ax.set(ylabel="margin", xticks=sorted({row["threshold"] for row in rows}))
            style.title(ax, f"{size} players")
        axes[-1].legend(frameon=False, fontsize=9, loc="lower right")
        axes[-1].set_xlabel("plays them once an opponent is down to this many tiles")
        return figure

    def claims_figure(self) -> Any:
        figure, (ax,) = style.stacked(7.2, caption="each at its best value; 95% intervals")
        for index, size in enumerate(self.sizes):
            rows = [r for r in self.claims if r["players"] == size and not r["change"]]
            places = [place + 0.26 * (index - 1) for place in range(len(rows))]
            gains = [row["win_rate"] - 1 / size for row in rows]
            spread, label = (
                style.errors([estimate_in(row, "win_rate") for row in rows]),
                f"{size} players",
            )
            ax.barh(places, gains, 0.26, xerr=spread, color=style.COLOURS[index], label=label)
        labels = [textwrap.fill(f"{claim.number}. {claim.words}", 44) for claim in CLAIMS]
        ax.set_yticks(range(len(CLAIMS)), labels, size=9)
        ax.invert_yaxis()
        ax.set_xlabel("change in win rate")
        ax.legend(frameon=False, fontsize=9, loc="lower right")
        style.as_percent(ax.xaxis)
        style.title(ax, "What each tip is worth")
        return figure


def write(folder: Path) -> None:
    study = Study(folder)
    (folder / "README.md").write_text(study.text(), encoding="utf-8")
    (folder / "rule-card.md").write_text(study.card("#") + "\n", encoding="utf-8")
    style.save(study.doubles_figure(), folder / "doubles.png")
    style.save(study.claims_figure(), folder / "claims.png")
