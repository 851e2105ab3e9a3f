"""What `check` says of a strategy."""

from cfsim.experiments.check import Checked

_WAYS = {
    "vector": "vector code",
    "batch": "a batch strategy",
    "python": "Python",
    "program": "another program",
}
_REASONS = {
    "vector": "It compiles, so the engine makes its choices in many games at once.",
    "batch": "The engine computes its columns, and its model values many positions in each call.",
    "python": "It searches, and each of its choices simulates thousands of rounds on the engine.",
    "program": "It is sent a line of JSON for each choice, and cfsim waits for its answer.",
}


def check_text(checked: Checked) -> str:
    speed = float(f"{checked.games_per_second:.2g}")
    return (
        f"{checked.strategy} plays as {_WAYS[checked.way.name]}, at about {speed:,.10g} games a "
        f"second on one core.\n{_reason(checked)}"
    )


def check_json(checked: Checked) -> dict[str, object]:
    obstacle = checked.way.obstacle
    return {
        "strategy": checked.strategy,
        "way": checked.way.name,
        "reason": _reason(checked),
        "line": obstacle.line if obstacle else None,
        "games_per_second": checked.games_per_second,
    }


def _reason(checked: Checked) -> str:
    way = checked.way
    if way.obstacle is None:
        return _REASONS[way.name]
    what = "A column is computed in Python" if way.name == "batch" else "It is not compiled"
    return f"{what} because of {way.obstacle}"
