"""Exact search of a two-player round once nothing is left to draw."""

from cfsim.game.round import Round
from cfsim.game.tiles import Move
from cfsim.search.evidence import Habit


class TooLargeError(Exception):
    pass


def best_moves(round_: Round, habit: Habit | None, nodes: int) -> list[Move]:
    me, left = round_.seat, [nodes]

    def value(after: Round, move: Move, alpha: float, beta: float) -> float:
        left[0] -= 1
        if left[0] < 0:
            raise TooLargeError
        after = after.copy()
        after.play(move)
        while len(moves := after.moves) == 1 or (moves and habit and after.seat != me):
            after.play(max(moves, key=lambda m: habit(m.tile)) if habit else moves[0])
        if after.ending:
            return sum(after.score(1 - me)) - sum(after.score(me))
        for reply in moves:
            found = value(after, reply, alpha, beta)
            alpha, beta = (
                (max(alpha, found), beta) if after.seat == me else (alpha, min(beta, found))
            )
            if alpha >= beta:
                break
        return alpha if after.seat == me else beta

    best, chosen = -1e9, []
    for move in round_.moves:
        if (found := value(round_, move, best, 1e9)) > best:
            best, chosen = found, [move]
    return chosen
