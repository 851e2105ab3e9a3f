"""The strategy of the stored run beside it, whose hash must outlive every release."""

from cfsim import features

BONUS = 3


def mine(view, move):
    return move.cost + BONUS * features.held(view, move)
