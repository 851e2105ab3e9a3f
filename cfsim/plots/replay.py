"""One self-contained HTML page that steps through a game."""

import json
from collections.abc import Mapping
from importlib import resources
from string import Template
from typing import Any

from cfsim.game import narrating
from cfsim.game.presets import rules_title
from cfsim.game.record import Record, spaced
from cfsim.plots import dominoes
from cfsim.plots.arranging import arrange


def replay_page(record: Record, remarks: Mapping[int, str] | None = None) -> str:
    """`remarks` mark moves by their number."""
    names, tables, steps = narrating.seat_names(record), [], []
    rounds = zip(record.rounds, narrating.steps_by_round(record), strict=True)
    for number, (round_, its_steps) in enumerate(rounds):
        tiles = arrange(round_.events, record.rules)
        box = " ".join(f"{value:.2f}" for value in dominoes.bounds(tiles))
        layers = dominoes.table_layers(tiles)
        tables.append(
            f'<svg class="table" role="img" aria-label="The table" viewBox="{box}">{layers}</svg>'
        )
        laid = 0
        for step in its_steps:
            laid += step.event.action == "play"
            ending = narrating.ending(round_, names) if step is its_steps[-1] else ""
            remark = (remarks or {}).get(step.move or 0, "")
            steps.append(
                _step(step, names)
                | {"round": number, "laid": laid, "ending": ending, "remark": remark}
            )
    steps[-1]["ending"] = f"{steps[-1]['ending']} {narrating.outcome(record)}".rstrip()
    game = {
        "names": names,
        "rules": rules_title(record.rules),
        "scores": [round_.scores for round_ in record.rounds],
        "steps": steps,
    }
    template = resources.files("cfsim.plots").joinpath("replay.html").read_text("utf-8")
    return Template(template).substitute(
        definitions=dominoes.definitions(record.rules.set),
        tables="".join(tables),
        game=json.dumps(game, separators=(",", ":")).replace("<", "\\u003c"),
    )


def _step(step: narrating.Step, names: list[str]) -> dict[str, Any]:
    number = f"Move {step.move}: " if step.move else ""
    return {
        "seat": step.event.seat,
        "text": number + narrating.told(step.event, names),
        "table": step.table if any(step.ends) or step.toes_left else "",
        "holdings": [spaced(tiles) if tiles else "" for tiles in (*step.hands, step.yard)],
    }
