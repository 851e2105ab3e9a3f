"""Whether some tiles can be laid, one after another, so as to leave some open ends.

Take the numbers as nodes, and each non-double tile as an edge from the number that it covers
to the number that it shows. The ends and the doubles fix how many edges leave each node. The tiles
can be laid if and only if the edges can be directed in that way, with all of them reachable from
the opening double.
"""

from collections.abc import Iterable, Sequence

from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile


class Layout:
    """Tiles that are meant to leave `ends`, with every arm and toe filled."""

    def __init__(
        self, rules: Rules, opening: Tile, ends: Sequence[int], tiles: Iterable[Tile]
    ) -> None:
        self._rules = rules
        self._opening = opening
        self.tiles: set[Tile] = set()
        # By number, the halves that neither are an open end nor meet a double. They meet in pairs.
        self._spare_halves = [-count for count in ends]
        self.mismatch = sum(map(_mismatch_of, self._spare_halves))
        """Counts 2 for each half that is missing, and 1 for each that has no partner."""
        for tile in tiles:
            self.toggle(tile)

    def toggle(self, tile: Tile) -> None:
        """Add a tile, or take it away if it is there."""
        step = -1 if tile in self.tiles else 1
        self.tiles ^= {tile}
        if tile == self._opening:
            self._count(tile.high, -step * self._rules.opening_arms)
        elif tile.is_double:
            self._count(tile.high, -step * (self._rules.toes + 1))
        else:
            self._count(tile.high, step)
            self._count(tile.low, step)

    def _count(self, number: int, halves: int) -> None:
        before = self._spare_halves[number]
        self._spare_halves[number] += halves
        self.mismatch += _mismatch_of(before + halves) - _mismatch_of(before)

    def mismatched_numbers(self) -> list[int]:
        return [number for number, spare in enumerate(self._spare_halves) if _mismatch_of(spare)]

    def can_be_laid(self) -> bool:
        if self.mismatch:
            return False
        leads_to: list[set[int]] = [set() for _ in self._spare_halves]
        for high, low in self.tiles:
            if high != low:
                leads_to[high].add(low)
        if not _redirect(leads_to, [self._times_covered(n) for n in range(len(leads_to))]):
            return False
        reached = _paths_from(self._opening.high, leads_to)
        return all(high in reached and low in reached for high, low in self.tiles)

    def _times_covered(self, number: int) -> int:
        """Count the non-double tiles that are laid on a number."""
        double = Tile(number, number)
        on_double = self._rules.opening_arms if double == self._opening else self._rules.toes
        return self._spare_halves[number] // 2 + (on_double if double in self.tiles else 0)


def _mismatch_of(spare_halves: int) -> int:
    return -2 * spare_halves if spare_halves < 0 else spare_halves % 2


def _redirect(leads_to: list[set[int]], out_degrees: Sequence[int]) -> bool:
    """Reverse paths until each node has its out-degree, and say whether that could be done."""
    for start, degree in enumerate(out_degrees):
        while len(leads_to[start]) > degree:
            came_from = _paths_from(start, leads_to)
            node = next((n for n in came_from if len(leads_to[n]) < out_degrees[n]), None)
            if node is None:
                return False
            while node != start:
                leads_to[came_from[node]].remove(node)
                leads_to[node].add(came_from[node])
                node = came_from[node]
    return list(map(len, leads_to)) == list(out_degrees)


def _paths_from(start: int, leads_to: Sequence[set[int]]) -> dict[int, int]:
    """Give each node that can be reached, with the one before it on a path."""
    came_from = {start: start}
    queue = [start]
    for node in queue:
        for following in leads_to[node].difference(came_from):
            came_from[following] = node
            queue.append(following)
    return came_from
