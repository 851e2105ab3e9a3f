"""The machine code that plays a card. It reads the card as data, so it is compiled only once."""

from dataclasses import replace

from cfsim.cards.card import Card
from cfsim.cards.lanes import lane_key, lane_outlook, struct_of
from cfsim.compiler.attributes import Native
from cfsim.compiler.calls import call
from cfsim.compiler.choosing import legal_choice
from cfsim.compiler.policies import Request, built_in_policy, users_policy
from cfsim.compiler.values import Value, lanes_of, number
from cfsim.compiler.views import SymbolicView
from cfsim.engine.state import Policy
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.kinds.functions import FunctionStrategy


def card_policy(
    card: Card, then: FunctionStrategy | None, rules: Rules, players: int, player: Player
) -> Policy:
    """Compile a card in front of a function that values moves, or raise `RefusalError`."""
    struct = struct_of(card)
    params = {"_card_at": float(struct.address), **(then.params if then else {})}
    request = Request(_card_before(then and then.definition), 2, params, rules.set, players, None)
    if then is None or then.is_built_in:
        policy = built_in_policy(f"a card, then {then and then.name}", request)
    else:
        request = replace(request, rules=rules, place=then.place())
        policy = users_policy(request, player, then.cache.policies_of("after a card"))
    return replace(policy, keeps_alive=struct)


def _card_before(then: Value) -> Native:
    def value_of(view: SymbolicView, move: Move, /, _card_at: Value, **params: Value) -> Value:
        outlook = lane_outlook(view.lanes, *legal_choice(view.lanes.moves, move))
        key = tuple(number(each, int) for each in lane_key(lanes_of(_card_at), outlook))
        return key if then is None else (key, call(then, view, move, **params))

    return Native(value_of)
