from pathlib import Path
from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import Against, Json, RuleFlags, Samples, option, shared, switch
from cfsim.cli.output import emit, quietly
from cfsim.errors import CfsimError


def advise(
    house: RuleFlags,
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE",
            help="A position file, a scoresheet or a saved game. - is standard input.",
        ),
    ] = None,
    hand: Annotated[
        list[str] | None, option("--hand", "TILES", 'Your tiles: "9-4 6-6 3-0".')
    ] = None,
    ends: Annotated[
        list[str] | None,
        option("--ends", "NUMBERS", "The number on each open end, repeats included."),
    ] = None,
    opponents: Annotated[
        list[str] | None,
        option("--opponents", "SIZES", "Each opponent's hand size, starting with the next player."),
    ] = None,
    played: Annotated[
        list[str] | None, option("--played", "TILES", "Any tiles on the table that you remember.")
    ] = None,
    foot: Annotated[
        str | None, option("--foot", "N", "The double whose toes are being filled.")
    ] = None,
    toes: Annotated[
        str | None, option("--toes", "N", "How many tiles that double still needs.")
    ] = None,
    yard: Annotated[str | None, option("--yard", "N", "How many tiles are left to draw.")] = None,
    drew: Annotated[
        list[str] | None,
        option(
            "--drew", "WHO:NUMBERS", "1:6,4 means that the next player could not play on 6 or 4."
        ),
    ] = None,
    scores: Annotated[list[str] | None, shared("--scores")] = None,
    round_: Annotated[
        str | None,
        option("--round", "N", "The round: its double (7-7), last, or its number from 0."),
    ] = None,
    move: Annotated[
        str | None, option("--move", "N", "Which move of a saved game or scoresheet, from 1.")
    ] = None,
    strategy: Annotated[
        str | None, shared("--strategy", "Prints only its move, without figures.")
    ] = None,
    details: Annotated[
        bool, switch("--details", "Add every move's figures, and a typical deal played both ways.")
    ] = False,
    against: Against = None,
    samples: Samples = None,
    seed: Annotated[str, shared("--seed")] = "0",
    as_json: Json = False,
) -> None:
    """Say which tile to play, where, and why.

    \b
    For example: cfsim advise --hand "9-4 6-6 3-0" --ends "6 4 4 0" --opponents 3,5
    """
    from cfsim.advice.sources import view_of
    from cfsim.game.chance import checked_seed
    from cfsim.game.position import Position
    from cfsim.game.view import with_seed
    from cfsim.reports.advice import AdviceReport

    is_missing = file and file != "-" and not Path(file).expanduser().exists()
    if is_missing and (hand or ends or opponents):
        raise CfsimError(f'There is no file {file}. Put a list in quotes, as in --hand "9-4 6-6".')
    lists = {"hand": hand, "ends": ends, "opponents": opponents, "played": played}
    lists |= {"drew": drew, "scores": scores}
    facts = {name: " ".join(parts) if parts else None for name, parts in lists.items()}
    facts |= {"foot": foot, "toes": toes, "yard": yard, "round": round_}
    view = view_of(file, move, house.base, facts, house.changes, seed)
    if strategy is None:
        with quietly(as_json):
            advice = cfsim.advise(view, samples=samples, seed=seed, against=against)
            data = advice.to_dict() if as_json else None
            text = AdviceReport(advice).text(with_details=details and not as_json)
        emit(as_json, data, text)
        return
    if not isinstance(view, Position):  # a typed position has been given the seed already
        view = with_seed(view, checked_seed(seed))
    _print_move_of(strategy, view, as_json)


def _print_move_of(strategy: str, view: "cfsim.View", as_json: bool) -> None:
    from cfsim.game.position import assumptions_of
    from cfsim.notation.rule_files import house_rules
    from cfsim.notation.tiles import move_fields
    from cfsim.strategies.interface.failures import move_of
    from cfsim.strategies.lookup.finder import find_strategy

    player = find_strategy(strategy)
    if not view.moves:
        advice = cfsim.advise(view)
        emit(as_json, {"action": advice.action, "moves": []}, advice.verdict)
        return
    with quietly(as_json):
        chosen = move_of(player, view, player.choose)
    if chosen == cfsim.KEEP:
        emit(as_json, {"action": "keep", "moves": []}, f"{player.label} keeps the drawn tile.")
        return
    assumed = assumptions_of(view)
    data = {"action": "play", "moves": [move_fields(chosen)], "assumptions": assumed}
    lines = [f"{player.label} plays {chosen}.", *house_rules(view.rules)]
    lines += [f"Assumed: {text}" for text in assumed]
    emit(as_json, data, "\n".join(lines))
