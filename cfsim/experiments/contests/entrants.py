"""What the referee and the workers tell each other about entrants and tables."""

from dataclasses import dataclass
from typing import NamedTuple

from cfsim.game.rules import Rules
from cfsim.notation.commands import command_line

SLOW_GAME = 0.1  # seconds of an entrant's own choices
TRIAL_OPPONENT = "doubles-first"


@dataclass(frozen=True)
class Entrant:
    name: str
    address: str
    """Its strategy, as the command line would name it."""
    file: str | None
    """The absolute path, if it is a file of the folder."""
    way: str = "python"
    obstacle: str = ""
    """Why it is not compiled."""
    is_quick: bool = False
    seconds_a_game: float = 0.0
    needs_whole_games: bool = False
    """Whether its games must be played one at a time, without the engine."""
    trial: str = ""
    """A checksum of its trial games. A program has none, since it need not repeat itself."""

    @property
    def is_slow(self) -> bool:
        return self.seconds_a_game > SLOW_GAME


class Field(NamedTuple):
    packed: bytes
    """The `field` argument as it was given. Only the workers look its strategies up."""
    players: int | None
    """The size of table that it is repeated to fill."""
    labels: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    is_quick: bool = True
    needs_whole_games: bool = False


class Table(NamedTuple):
    seats: tuple[Entrant, ...]
    field: Field | None
    """The opponents in any further seats."""
    rules: Rules
    seed: int

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entrant.name for entrant in self.seats)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names + (self.field.labels if self.field else ())

    @property
    def is_quick(self) -> bool:
        return all(each.is_quick for each in (*self.seats, self.field) if each)

    def replay_command(self, game: int) -> str:
        addresses = [entrant.address for entrant in self.seats]
        addresses += self.field.addresses if self.field else ()
        words = ["replay", "--strategies", ",".join(addresses), "--game", game]
        return command_line(words, self.seed, self.rules)
