def f(view, move):
    return move.cost / 0
