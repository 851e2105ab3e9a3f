"""Strategies with nested loops, a look at the events, or a class. The benchmark times them too."""

from collections import Counter
from dataclasses import dataclass


def triangles(view, move):
    rest = [tile for tile in view.hand if tile != move.tile and not tile.is_double]
    count = 0
    for a in rest:
        for b in rest:
            for c in rest:
                count += a.low == b.high and b.low == c.low and c.high == a.high
    return move.cost + count


def what_they_drew_on(view, move):
    drew = [event for event in view.events if event.action != "play" and event.seat != view.seat]
    return move.cost + 6 * sum(move.shows in event.playable for event in drew)


def cover_their_last(view, move):
    plays = [event for event in view.events if event.action == "play" and event.on is not None]
    if not plays:
        return move.cost
    last = plays[-1]
    return move.cost + 10 * (move.covers == last.tile.high + last.tile.low - last.on)


class Cautious:
    def __init__(self, patience=8, bonus=40.0):
        self.patience = patience
        self.bonus = bonus

    def choose(self, view):
        best, best_value = None, float("-inf")
        for move in view.moves:
            value = move.cost
            if move.is_double and view.hand_size <= self.patience:
                value += self.bonus
            if value > best_value:
                best, best_value = move, value
        return best


def linked_pairs(view, move):
    rest = [tile for tile in view.hand if tile != move.tile]
    return move.cost + sum(a.low in b for a in rest for b in rest if a != b) / 4


def no_orphans(view, move):
    orphans = 0
    for tile in view.after(move).hand:
        for other in view.hand:
            if other != tile and (tile.high in other or tile.low in other):
                break
        else:
            orphans += 1
    return move.cost - 8 * orphans


def dearest_chain(view, move):
    chains = (
        a.high + a.low + b.high + b.low
        for a in view.hand
        if move.shows in a and a != move.tile
        for b in view.hand
        if b != a and a.high + a.low - move.shows in b
    )
    return move.cost + max(chains, default=0) / 2


def links_to_the_table(view, move):
    rest = view.after(move).hand
    return move.cost - sum(own.low == laid.high for own in rest for laid in view.played) / 8


def their_favourite(view, move):
    covered = Counter(e.on for e in view.events if e.seat != view.seat and e.on is not None)
    return move.cost - 3 * covered[move.shows]


def all_they_lack(view, move):
    lacked = set()
    for event in view.events:
        if event.action in ("draw", "pass") and event.seat != view.seat:
            lacked |= event.playable
    return move.shows in lacked, move.cost


def since_the_last_draw(view, move):
    turns = 0
    for event in reversed(view.events):
        if event.action == "draw":
            break
        turns += 1
    return move.cost + move.is_double * turns


def lay_what_was_drawn(view, move):
    drawn = [event.tile for event in view.events if event.action == "draw" and event.tile]
    return move.cost + 5 * (move.tile in drawn)


def fading_memory(view, move):
    worry = 0.0
    for age, event in enumerate(view.events[-6:]):
        if event.action == "play" and move.shows in event.tile:
            worry += 0.5 * age
    return move.cost - worry


@dataclass
class Weighted:
    double: float = 12.0
    follow: float = 3.0

    def worth(self, view, move):
        return move.cost + self.double * move.is_double + self.follow * view.held(move.shows)

    def choose(self, view):
        return max(view.moves, key=lambda move: self.worth(view, move))


class TwoSteps:
    def __init__(self, care=2):
        self.care = care

    def choose(self, view):
        def follow_ups(move):
            return sum(other.covers == move.shows and other != move for other in view.moves)

        return max(view.moves, key=lambda move: move.cost + self.care * follow_ups(move))


class Ladder:
    def __init__(self):
        self.steps = {n: n * n % 7 for n in range(19)}

    def choose(self, view):
        doubles = [move for move in view.moves if move.is_double]
        return min(doubles or view.moves, key=lambda move: self.steps[move.shows])


def longest_chain(view, move):
    """Prefer the move that leaves the longest chain, of up to three tiles, in the hand."""
    best = 0
    for a in view.hand:
        if a != move.tile and move.shows in a:
            x = a.low if a.high == move.shows else a.high
            best = max(best, 1)
            for b in view.hand:
                if b != a and b != move.tile and x in b:
                    y = b.low if b.high == x else b.high
                    best = max(best, 2)
                    for c in view.hand:
                        if c != a and c != b and c != move.tile and y in c:
                            best = 3
    return best, move.cost


ALL = [
    *(triangles, what_they_drew_on, cover_their_last, Cautious, linked_pairs, no_orphans),
    *(dearest_chain, links_to_the_table, their_favourite, all_they_lack, since_the_last_draw),
    *(lay_what_was_drawn, fading_memory, Weighted, TwoSteps, Ladder, longest_chain),
]
