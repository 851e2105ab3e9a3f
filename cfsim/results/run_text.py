"""A run's figures as grids and sentences."""

from cfsim.results.figures import Figures
from cfsim.results.grids import INTERVALS, MARGIN, Grid, percent, points, win_rate_grid
from cfsim.stats.intervals import ERROR, Estimate


def clear_best(figures: Figures, comparisons: int = 1) -> tuple[int, int | None]:
    """The entrant that won most, and the first that it is not clearly ahead of, if any."""
    best, *others = _by_win_rate(figures)
    # The best of many has had many chances to look good.
    error = ERROR / max(len(others) * comparisons, 1)
    return best, next((e for e in others if figures.win_rate_lead(best, e, error).sign <= 0), None)


def _by_win_rate(figures: Figures) -> list[int]:
    return sorted(range(len(figures.setup.labels)), key=lambda e: -figures.win_rate(e).value)


def verdict(figures: Figures) -> str:
    labels = figures.setup.labels
    if len(labels) == 1:
        return f"Every seat plays {labels[0]}. {_seat_verdict(figures)}"
    best, rival = clear_best(figures)
    a = labels[best]
    b = labels[_by_win_rate(figures)[1] if rival is None else rival]
    lead = figures.points_lead(best, labels.index(b))
    if rival is not None and not figures.differed(best, rival):
        return f"No deal differed: {a} and {b} scored the same on every one."
    if rival is not None:
        text = f"Too close to call: the win rates of {a} and {b} are within chance of each other."
        if lead.sign:
            text += f" {a if lead.sign > 0 else b} does take {_size(lead)} fewer points a game."
        return text
    wins = f"it wins {figures.win_rate(best).value:.1%} of games"
    wins += " a seat" if figures.setup.seats_of(best) > 1 else ""
    opening = f"{a} is better than {b}" if len(labels) == 2 else f"{a} is best, ahead of {b}"
    return f"{opening}: {wins}{points_clause(lead)}"


def _seat_verdict(figures: Figures) -> str:
    seats = range(figures.setup.players)
    even = 1 / figures.setup.players
    sure = [figures.seat_win_rate(0, seat, ERROR / len(seats)) for seat in seats]
    best, worst = (pick(seats, key=lambda seat: sure[seat].value) for pick in (max, min))
    most, least = (percent(figures.seat_win_rate(0, seat)) for seat in (best, worst))
    if all(rate.low <= even <= rate.high for rate in sure):
        return (
            f"No seat is surely off its even share of {even:.1%}: they win from {least} to {most}."
        )
    return (
        f"The seat matters: seat {best} wins {most} and seat {worst} wins {least}, "
        f"where an even share is {even:.1%}."
    )


def points_clause(lead: Estimate) -> str:
    """How the margin bears on a lead in win rate."""
    if lead.sign > 0:
        return f", and is ahead by {_size(lead)} points a game."
    if lead.sign < 0:
        return f". The margin disagrees: it is behind by {_size(lead)} points a game."
    return ", although the difference in points is within chance."


def _size(lead: Estimate) -> str:
    return points(lead if lead.sign > 0 else -lead)


def summary_grid(figures: Figures) -> Grid:
    rows = sorted(figures.summary(), key=lambda row: -row.win_rate.value)
    per_seat = " Figures are per seat." if len(rows) < figures.setup.players else ""
    return win_rate_grid(
        rows,
        f"{INTERVALS}{per_seat}\n{MARGIN}",
        ["strategy", "win rate", "margin", "mean score"],
        mean_score=[points(row.mean_score) for row in rows],
    )


def why_grids(figures: Figures) -> list[Grid]:
    parts = figures.breakdown()
    labels = figures.setup.labels

    def across(what: str, cells: list[str], title: str) -> Grid:
        count = len(cells) // len(labels)
        return Grid([what, *labels], [[str(k), *cells[k::count]] for k in range(count)], title)

    grids = [
        Grid(
            ["strategy", *figures.causes.values()],
            [[p.name, *(points(getattr(p, cause)) for cause in figures.causes)] for p in parts],
            "Points a game, by cause",
        ),
        Grid(
            ["strategy", "lowest score alone", "went out", "blocked"],
            [
                [p.name, *map(percent, (p.rounds_won, p.rounds_out, p.rounds_blocked))]
                for p in parts
            ],
            "Share of rounds",
        ),
        across("round", [points(row.mean_score) for row in figures.by_round()], "Points by round"),
        across("seat", [percent(row.win_rate) for row in figures.by_seat()], "Win rate by seat"),
    ]
    if shares := figures.variance_shares():
        causes = {
            "strategy": "which strategy played",
            "deal": "the deal, whoever held it",
            "play": "how the play happened to go",
        }
        rows = [[text, f"{shares[name]:.0%}"] for name, text in causes.items()]
        grids.append(Grid(["cause", "share"], rows, "What a game's margin varies with"))
    return grids
