"""The state of a compilation: which lanes are running, which have faulted, and refusals.

A fault marks a lane whose choice is left to Python. It is always safe, and so stands for every
exception, and for every guess about a number's size that turns out wrong.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import (
    TYPE_CHECKING,
    Any,
    Final,
    Literal,
    NamedTuple,
    NoReturn,
    TypedDict,
    TypeVar,
    Unpack,
)

from cfsim.simd.lanes import Lanes, Number, where

if TYPE_CHECKING:
    from cfsim.compiler.instances import Attributes

Mask = bool | Lanes
"""The lanes in which a condition holds: all of them, none, or as computed at run time."""
Place = tuple[str, int]
"""A file, and a line in it."""
Note = Literal["rules", "played", "moves", "events", "unread code"]
Loops = Literal["short", "real", "long"]

T = TypeVar("T")

# Sizes are rough counts of instructions, estimated in the same way for every CPU.
MOST_SIZE: dict[Loops, int] = {"short": 9_000, "real": 40_000, "long": 40_000}
SIMPLIFY = "Use fewer nested loops, min or max instead of sorting, or methods like view.held(n)."


def both(a: Mask, b: Mask) -> Mask:
    """Return the lanes that are in both masks, with no instruction if the answer is known."""
    if a is True or b is False or a is b:
        return b
    if b is True or a is False:
        return a
    flow().count_mask()
    lanes: Lanes = a & b
    return lanes


def either(a: Mask, b: Mask) -> Mask:
    """Return the lanes that are in either mask, with no instruction if the answer is known."""
    if a is False or b is True or a is b:
        return b
    if b is False or a is True:
        return a
    flow().count_mask()
    lanes: Lanes = a | b
    return lanes


def unless(mask: Mask) -> Mask:
    """Return the lanes that are not in the mask."""
    if not isinstance(mask, Lanes):
        return not mask
    lanes: Lanes = mask ^ True
    return lanes


def in_all(masks: Iterable[Mask]) -> Mask:
    found: Mask = True
    for mask in masks:
        found = both(found, mask)
    return found


def in_any(masks: Iterable[Mask]) -> Mask:
    found: Mask = False
    for mask in masks:
        found = either(found, mask)
    return found


@dataclass(frozen=True)
class Plan:
    """How to compile. It starts with what runs fastest, and a refusal may ask for another."""

    loops: Loops = "short"
    """The order of attempts: unrolled while the code is short, then real, then all unrolled."""
    unrolled: frozenset[Place] = frozenset()
    """The places of the loops that must be unrolled."""
    fixes_parameters: bool = False
    """Compile the parameters' values in, in place of reading them at run time."""
    orders_played: bool = False
    """List `view.played` in the order of play, which the engine must then keep."""
    lists_moves: bool = False
    """Unroll `max(view.moves, ...)`, instead of looping over the moves at run time."""
    packs_moves: bool = False
    """List each lane's own first moves, in place of every move that the set allows."""
    while_turns: int = 8
    """How many iterations of a `while` to unroll. A lane that needs more faults."""
    memory_attempt: int = 0
    """Counts the attempts to find what a class remembers. At 0, it may not change `self`."""


class PlanChanges(TypedDict, total=False):
    """The fields of a `Plan` that a refusal may ask to change."""

    loops: Loops
    unrolled: frozenset[Place]
    orders_played: bool
    lists_moves: bool
    packs_moves: bool
    while_turns: int
    memory_attempt: int


class RefusalError(Exception):
    """The function uses something that might behave differently when compiled."""

    def __init__(self, construct: str, rewrite: str, **retry: Unpack[PlanChanges]) -> None:
        super().__init__(construct)
        self.construct = construct
        self.rewrite = rewrite
        self.retry = retry
        self.place: Place | None = None

    def bare(self) -> "RefusalError":
        """Copy it without its traceback, whose frames hold all the code that was emitted."""
        copy = RefusalError(self.construct, self.rewrite)
        copy.place = self.place
        return copy


class OutsideChangeError(RefusalError):
    def __init__(self) -> None:
        super().__init__(
            "a change to an object that lives outside the function",
            "Change a copy. To remember things, use a class and set attributes of self.",
        )


class RaisedError(Exception):
    """Every running lane has faulted."""


class Nothing(Enum):
    """The type of `NOTHING`, which is the value of code that no lane finishes."""

    NOTHING = auto()


NOTHING: Final = Nothing.NOTHING


class Site(NamedTuple):
    """Somewhere that a lane may fault."""

    place: Place
    is_long_loop: bool


class _Ban(NamedTuple):
    """Nothing that was made before `since` may change."""

    since: int
    refusal: RefusalError


@dataclass
class Pass:
    """One pass through the body of a real loop."""

    since: int
    refusal: RefusalError
    """The refusal that asks for this loop to be unrolled."""
    changed: list[Any] = field(default_factory=list)
    """The collections that were made before the pass, and that it has changed."""


@dataclass
class Flow:
    """The state of one attempt to compile a function."""

    plan: Plan
    place: Place
    """The file and line that is being compiled."""
    call: Callable[..., object]
    """Calls any value, for builtins that take a function."""
    live: Mask = True
    """The lanes that are running."""
    faults: list[tuple[Mask, Number]] = field(default_factory=list)
    """Each fault's lanes and reason, which is 1 for the first of `sites`, and so on."""
    sites: dict[Site, int] = field(default_factory=dict)
    """The reason that stands for each site."""
    notes: set[Note] = field(default_factory=set)
    """Which parts of the view were read, and whether Python may run code that was not compiled."""
    attributes: "Attributes | None" = None
    """Those of `self`, if it may change."""
    memo: dict[tuple[object, ...], Any] = field(default_factory=dict)
    """Results that are already computed. The first part of a key names the kind of result."""
    depth: int = 0
    """How many calls are under way."""
    clock: int = 0
    """A counter that shows whether a collection was made before a ban on side effects."""
    size: float = 0
    """How much code and work there has been."""
    masks: int = 0
    """How many masks have been combined. Their number can double where no other code is added."""
    is_bounded: bool = True
    """Whether it is refused if it grows too large."""
    passes: list[Pass] = field(default_factory=list)
    """The passes of the real loops being compiled, outermost first."""
    _bans: list[_Ban] = field(default_factory=list)

    def fail(self, lanes: Mask, *, is_long_loop: bool = False) -> None:
        """Make these lanes fault if they are running. Raise `RaisedError` if none is left."""
        failed = both(self.live, lanes)
        if failed is not False:
            reason = self.sites.setdefault(Site(self.place, is_long_loop), len(self.sites) + 1)
            self.faults.append((failed, reason))
        if lanes is True:
            raise RaisedError

    def fault_code(self, first: int = 0) -> Number:
        """Give each lane's earliest reason to fault, or 0, and forget those faults."""
        code: Number = 0
        while len(self.faults) > first:
            lanes, reason = self.faults.pop()
            code = where(lanes, reason, code)
        return code

    @property
    def needs_order(self) -> bool:
        """Whether the engine must keep the order in which tiles were played.

        After a fault Python makes the choice, and it may look at the played tiles in any way.
        """
        is_read = "played" in self.notes
        return self.plan.orders_played or (is_read and (self.has_real_loops or bool(self.sites)))

    @property
    def has_real_loops(self) -> bool:
        return self.plan.loops == "real"

    @property
    def may_loop_here(self) -> bool:
        return self.has_real_loops and self.place not in self.plan.unrolled

    def no_real_loop(self) -> RefusalError:
        """Make the refusal that has the loop at this place unrolled."""
        places = self.plan.unrolled | {self.place}
        return RefusalError("a loop that is too complex to compile", SIMPLIFY, unrolled=places)

    def throw(self) -> NoReturn:
        """Make every running lane fault, as Python would raise here."""
        self.fail(True)
        raise AssertionError

    def under(self, mask: Mask, work: Callable[..., T], *arguments: object) -> T | Nothing:
        """Do some work in those running lanes that are in `mask`."""
        if mask is False:
            return NOTHING
        if mask is True:
            return work(*arguments)
        before = self.live
        self.live = both(self.live, mask)
        try:
            return work(*arguments)
        except RaisedError:
            return NOTHING
        finally:
            self.live = before

    @contextmanager
    def in_every_lane(self) -> Iterator[None]:
        """Make something on first use that any lane may need later."""
        before = self.live
        self.live = True
        try:
            yield
        finally:
            self.live = before

    def test_under(self, mask: Mask, test: Callable[..., Mask], *arguments: object) -> Mask:
        """Compute a mask as `under` does. It is False if no lane finishes."""
        passes = self.under(mask, test, *arguments)
        return False if passes is NOTHING else passes

    @contextmanager
    def without_effects(self, refusal: RefusalError | None) -> Iterator[None]:
        """Refuse changes to anything made earlier, for code that runs out of Python's order.

        With no refusal to raise, it bans nothing.
        """
        if refusal:
            self._bans.append(_Ban(self.tick(), refusal))
        try:
            yield
        finally:
            if refusal:
                self._bans.pop()

    def note_effect(self, born: int, collection: object = None) -> None:
        """Check that something made at that tick of the clock may be changed now.

        A real loop can carry the changes to a collection from pass to pass, but no other effect.
        """
        if self._bans and born < self._bans[-1].since:
            raise self._bans[-1].refusal
        for each in reversed(self.passes):
            if born < each.since:
                if collection is None:
                    raise each.refusal
                if not any(collection is known for known in each.changed):
                    each.changed.append(collection)

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def count_mask(self) -> None:
        self.masks += 1
        if self.masks > MOST_SIZE[self.plan.loops]:
            self.check_size()

    def check_size(self) -> None:
        """Refuse code that has grown too large."""
        plan = self.plan
        size = max(self.size, self.masks)
        most = MOST_SIZE[plan.loops]
        if not self.is_bounded or size <= most // 3:
            return
        if "moves" in self.notes and plan.loops == "long" and not plan.packs_moves:
            raise RefusalError("code that is too large", SIMPLIFY, packs_moves=True)
        if size > most:
            following: Loops = "real" if plan.loops == "short" else "long"
            raise RefusalError("code that is too large", SIMPLIFY, loops=following)


_current: ContextVar[Flow] = ContextVar("flow")


def flow() -> Flow:
    """Return the current attempt."""
    return _current.get()


@contextmanager
def flowing(new: Flow) -> Iterator[Flow]:
    """Make this the current attempt, and add the source line to any refusal."""
    token = _current.set(new)
    try:
        yield new
    except RefusalError as refusal:
        refusal.place = refusal.place or new.place
        raise
    finally:
        _current.reset(token)
