"""`coach`: the judge behind all advice, as a player."""

from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.builtin.marking import marked
from cfsim.strategies.builtin.searching import Searcher
from cfsim.strategies.interface.strategy import Player

_AS_FOR_ADVICE = 0


class Coach(Searcher):
    revision = 1  # raise it with any change to the judge's moves
    always_stores_choices = True
    recalls_rounds = True

    def _checked(self, name: str, value: object) -> object:
        is_usual = type(value) is int and value == _AS_FOR_ADVICE
        return value if is_usual else super()._checked(name, value)

    def player(self) -> Player:
        from cfsim.advice.judge import judge

        def choose(view: View) -> Move:
            if len(view.moves) == 1 and not view.can_keep:
                return view.moves[0]
            return judge(view, self.params["samples"] or None).best

        return choose


coach = marked(
    Coach(
        "coach",
        """Plays the move that advice gives. It is the strongest player, and the slowest.

`samples` is the most deals that one move is tried on, or 0 for as many as advice uses. Unlike the
other built-ins, it may play better in a later version of cfsim.""",
        {"samples": _AS_FOR_ADVICE},
    )
)
