"""Classes that remember things between turns, as students write them. All of them compile."""

from collections import defaultdict


class Persistent:
    """Keep showing the numbers that I have shown before in this round."""

    def __init__(self):
        self.round = -1
        self.shown = [0] * 19

    def choose(self, view):
        if view.round != self.round:
            self.round = view.round
            self.shown = [0] * 19
        best = max(view.moves, key=lambda move: move.cost + 3 * self.shown[move.shows])
        self.shown[best.shows] += 1
        return best


class Alternating:
    turns = 0

    def choose(self, view):
        self.turns += 1
        return view.moves[self.turns % len(view.moves)]


class Grudge:
    """Show the numbers that the next player has lacked at any time in this game."""

    def __init__(self):
        self.lacked = set()

    def choose(self, view):
        for number in range(view.highest + 1):
            if view.lacks(1, number):
                self.lacked.add(number)
        return max(view.moves, key=lambda move: move.cost + 6 * (move.shows in self.lacked))


class Restless:
    """Avoid the three numbers that I showed last."""

    def __init__(self):
        self.recent = []
        self.last = None

    def choose(self, view):
        best = max(view.moves, key=self.worth)
        self.recent.append(best.shows)
        self.recent = self.recent[-3:]
        self.last = best
        return best

    def worth(self, move):
        follows_on = self.last is not None and move.covers == self.last.shows
        return move.cost - 4 * self.recent.count(move.shows) + 5 * follows_on


class Moody:
    """Turn cautious when the hand grows, and follow its average cost."""

    def __init__(self, rate=0.2):
        self.rate = rate
        self.mood = "bold"
        self.size = 0
        self.average = 0

    def choose(self, view):
        self.mood = "wary" if view.hand_size >= self.size else "bold"
        self.size = view.hand_size
        self.average += self.rate * (view.hand_cost - self.average)
        if self.mood == "wary" and view.hand_cost < self.average:
            return max(view.moves, key=lambda move: view.held(move.shows))
        return view.moves[0]


class Tally:
    def __init__(self):
        self.covered = dict.fromkeys(range(19), 0)

    def choose(self, view):
        best = min(view.moves, key=lambda move: self.covered[move.covers] - move.cost)
        self.covered[best.covers] += 1
        return best


class Varied:
    def __init__(self):
        self.shown = defaultdict(int)

    def choose(self, view):
        move = max(view.moves, key=lambda m: (m.is_double, m.cost + self.shown[m.shows] % 3))
        self.shown[move.shows] += 1
        return move


ALL = [Varied, Persistent, Alternating, Grudge, Restless, Moody, Tally]
