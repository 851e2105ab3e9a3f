"""One self-contained HTML page that steps through a game."""

from collections.abc import Mapping
from typing import Any

from cfsim.game.record import Record
from cfsim.notation import narration
from cfsim.notation.rule_words import rules_title
from cfsim.plots import dominoes
from cfsim.plots.arranging import arrange
from cfsim.plots.pages import page
from cfsim.words import spaced


def replay_page(record: Record, remarks: Mapping[int, str] | None = None) -> str:
    """`remarks` mark moves by their number."""
    names, tables, steps = narration.seat_names(record), [], []
    rounds = zip(record.rounds, narration.steps_by_round(record), strict=True)
    for number, (round_, its_steps) in enumerate(rounds):
        tiles = arrange(round_.events, record.rules)
        box = " ".join(f"{value:.2f}" for value in dominoes.bounds(tiles))
        tables.append((box, dominoes.table_layers(tiles)))
        laid = 0
        for step in its_steps:
            laid += step.event.action == "play"
            ending = narration.ending(round_, names) if step is its_steps[-1] else ""
            remark = (remarks or {}).get(step.move or 0, "")
            steps.append(
                _step(step, names)
                | {"round": number, "laid": laid, "ending": ending, "remark": remark}
            )
    steps[-1]["ending"] = f"{steps[-1]['ending']} {narration.outcome(record)}".rstrip()
    game = {
        "names": names,
        "rules": rules_title(record.rules),
        "scores": [round_.scores for round_ in record.rounds],
        "steps": steps,
    }
    definitions = dominoes.definitions(record.rules.set)
    return page("replay.html", definitions=definitions, tables=tables, game=game)


def _step(step: narration.Step, names: list[str]) -> dict[str, Any]:
    number = f"Move {step.move}: " if step.move else ""
    return {
        "seat": step.event.seat,
        "text": number + narration.told(step.event, names),
        "table": step.table if any(step.ends) or step.toes_left else "",
        "holdings": [spaced(tiles) if tiles else "" for tiles in (*step.hands, step.yard)],
    }
