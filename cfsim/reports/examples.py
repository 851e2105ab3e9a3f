"""A position with two moves, in words and as a picture."""

from cfsim.experiments.examples import Example
from cfsim.game.events import Event
from cfsim.game.rules import Rules
from cfsim.notation.tiles import parse_tiles
from cfsim.reports.arranging import arrange
from cfsim.reports.dominoes import Drawing
from cfsim.words import spaced


def position_text(example: Example) -> str:
    facts = [f"hand {example.hand}", f"ends {example.ends}"]
    if example.toes:
        facts.append(f"{example.toes} to fill on {example.foot}-{example.foot}")
    facts += [f"others hold {spaced(example.opponents)}", f"yard {example.yard}"]
    return "; ".join(facts)


def position_drawing(example: Example, rules: Rules) -> Drawing:
    events = []
    for play in example.plays:
        tile, _, on = play.partition(" on ")
        events.append(Event(None, "play", parse_tiles(tile, rules.set)[0], int(on) if on else None))
    drawing = Drawing(arrange(events, rules))
    drawing.caption(f"Open ends: {example.ends}")
    if example.toes:
        drawing.caption(f"{example.foot}-{example.foot} needs {example.toes} more")
    others = spaced(example.opponents)
    drawing.caption(f"Others hold {others}; the yard holds {example.yard}. The hand:")
    drawing.row(parse_tiles(example.hand, rules.set))
    return drawing
