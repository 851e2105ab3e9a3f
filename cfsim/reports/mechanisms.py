"""The phrases that say how a better move gains: what it does, and what then happens."""

from cfsim.advice.mechanisms import Contrast, Kind, Mechanism
from cfsim.game.rules import finish_penalty
from cfsim.game.tiles import Move
from cfsim.game.view import View

_ORDINALS = ["second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NEARLY_ALWAYS = 0.9

_ACTIONS: dict[Kind, dict[Contrast | None, str]] = {
    Kind.BLOCKS_AT_ONCE: {None: "{blocks} the round"},
    Kind.AVOIDS_BLOCK_AT_ONCE: {None: "avoids blocking the round at once"},
    Kind.NEXT_PLAYER_IS_STUCK: {None: "{more_often}makes {next_player} {draw}"},
    Kind.HAS_NEXT_MOVE: {None: "{more_often}leaves you a tile to play on your next turn"},
    Kind.AVOIDS_FOOT: {
        Contrast.PLAYS_DOUBLE_BEFORE_TOE: "starts its foot while you still hold toes for it",
        Contrast.SAVES_DOUBLE: "holds back {tile}, whose foot would make you {draw}",
        Contrast.KEEPS: "keeps {your_n} as a toe for {tile}",
        Contrast.CLOSES: "leaves no {n} open for {tile} and its foot",
        Contrast.FEWER_ENDS: "leaves fewer {n}s open for {tile} and its foot",
        None: "makes you {draw} less on the foot of {tile}",
    },
    Kind.AVOIDS_BLOCK_ON_FOOT: {
        Contrast.PLAYS_DOUBLE_BEFORE_TOE: "starts its foot while you still hold toes for it",
        Contrast.SAVES_DOUBLE: "holds back {tile}, whose foot might never be filled",
        Contrast.KEEPS: "keeps {your_n} as a toe for {tile}",
        Contrast.CLOSES: "leaves no {n} open for {tile} to block the round",
        Contrast.FEWER_ENDS: "leaves fewer {n}s open for {tile} to block the round",
        None: "makes a block on the foot of {tile} less likely",
    },
    Kind.BLOCKS_ON_FOOT: {
        Contrast.PLAYS_DOUBLE: "starts a foot that can block the round",
        Contrast.SAVES_DOUBLE: "saves {tile} to block the round later",
        Contrast.OPENS: "leaves {a_n} open for {tile} to block the round",
        Contrast.MORE_ENDS: "leaves more {n}s open for {tile} to block the round",
        Contrast.SPENDS: "uses up {a_n} and makes a block on {tile} likelier",
        Contrast.KEEPS: "holds back {a_n} and makes a block on {tile} likelier",
        None: "makes a block on the foot of {tile} likelier",
    },
    Kind.THEY_ARE_STUCK_ON_FOOT: {
        Contrast.PLAYS_DOUBLE: "starts a foot that makes {them} {draw}",
        Contrast.SAVES_DOUBLE: "saves {tile} until its foot makes {them} {draw} more",
        Contrast.OPENS: "leaves {a_n} open for {tile}, whose foot makes {them} {draw}",
        Contrast.MORE_ENDS: "leaves more {n}s open for {tile}, whose foot makes {them} {draw}",
        Contrast.SPENDS: "uses up {a_n} and makes {them} {draw} more on the foot of {tile}",
        Contrast.KEEPS: "holds back {a_n} and makes {them} {draw} more on the foot of {tile}",
        None: "makes {them} {draw} more on the foot of {tile}",
    },
    Kind.SHEDS_TILE: {
        Contrast.OPENS: "leaves {a_n} open for {your_tile}",
        Contrast.MORE_ENDS: "leaves more {n}s open for {your_tile}",
        None: "gives you a better chance to play {your_tile}",
    },
    Kind.STRANDS_DOUBLE: {
        Contrast.CLOSES: "leaves no {n} open for {tile}",
        Contrast.FEWER_ENDS: "leaves fewer {n}s open for {tile}",
        None: "makes it harder for {them} to play {tile}",
    },
    Kind.DRAWS_LESS: {None: "makes you draw less later in the round"},
    Kind.THEY_DRAW_MORE: {None: "makes {them} draw more later in the round"},
    Kind.GOES_OUT: {None: "{lets} you go out"},
    Kind.STOPS_GOING_OUT: {None: "{stops} {them} from going out"},
}
"""The better move is the subject of each phrase."""
_EVENTS = {
    Kind.BLOCKS_AT_ONCE: "the round is blocked at once",
    Kind.AVOIDS_BLOCK_AT_ONCE: "the round is blocked at once",
    Kind.NEXT_PLAYER_IS_STUCK: "they have to {draw}",
    Kind.HAS_NEXT_MOVE: "you have to {draw} on that turn",
    Kind.AVOIDS_FOOT: "that foot makes you {draw}",
    Kind.THEY_ARE_STUCK_ON_FOOT: "that foot makes {one_of_them} {draw}",
    Kind.SHEDS_TILE: "you are left with {tile}",
    Kind.BLOCKS_ON_FOOT: "the round is blocked on that foot",
    Kind.AVOIDS_BLOCK_ON_FOOT: "the round is blocked on that foot",
    Kind.STRANDS_DOUBLE: "{one_of_them} is left with {tile}",
    Kind.DRAWS_LESS: "you have to draw",
    Kind.THEY_DRAW_MORE: "{one_of_them} has to draw",
    Kind.GOES_OUT: "you go out",
    Kind.STOPS_GOING_OUT: "{one_of_them} goes out",
}
_COUNTS = {
    Kind.AVOIDS_FOOT: "you {draw} {count} {tiles} on that foot",
    Kind.THEY_ARE_STUCK_ON_FOOT: "they {draw} {count} {tiles} on that foot",
    Kind.DRAWS_LESS: "you draw {count} tiles",
    Kind.THEY_DRAW_MORE: "they draw {count} tiles",
}


def opponent_words(view: View, seat: int) -> str:
    """Name an opponent by where they sit, as a view has no names."""
    after = (seat - view.seat) % view.players
    if view.players == 2:
        return "your opponent"
    if after == 1:
        return "the next player"
    if after == view.players - 1:
        return "the player before you"
    return f"the {_ORDINALS[after - 2]} player after you"


def one_of(number: int) -> str:
    """Write "a 5", "an 8" or "a blank"."""
    return f"{'an' if number in (8, 11, 18) else 'a'} {_name_of(number)}"


def _name_of(number: int) -> str:
    return str(number) if number else "blank"


def table_words(view: View) -> dict[str, str]:
    """Return the words that depend only on the rules and the number of players."""
    is_alone = view.players == 2
    return {
        "them": "your opponent" if is_alone else "the others",
        "they_are": "your opponent is" if is_alone else "the others are",
        "one_of_them": "your opponent" if is_alone else "an opponent",
        "next_player": opponent_words(view, view.seat + 1),
        "pips": "pips and blanks" if view.rules.blank_half else "pips",
        "penalty": str(finish_penalty(view.rules)),
    }


def action_words(mechanism: Mechanism, view: View, better: Move, worse: Move) -> str:
    """Say what the better move does, as in "keeps your last 5 as a toe for 5-5"."""
    if mechanism.contrast is not Contrast.PLAYS_TILE:
        return _ACTIONS[mechanism.kind][mechanism.contrast].format_map(_words(mechanism, view))
    if better.is_double:
        return "gets rid of a double while you can"
    if better.cost > worse.cost > 0:
        return "gets rid of the heavier tile"
    return "gets rid of a tile that is hard to play later"


def event_words(mechanism: Mechanism, view: View) -> str:
    """Say what the mechanism counts, as in "that foot makes you draw"."""
    return _EVENTS[mechanism.kind].format_map(_words(mechanism, view))


def is_better_counted(mechanism: Mechanism) -> bool:
    """Say whether the moves differ more in how many times it happens than in whether it does."""
    count, rival_count = mechanism.means
    chance, rival_chance = mechanism.chances
    return (chance - rival_chance) / (count - rival_count) < 0.25


def count_words(mechanism: Mechanism, view: View) -> str:
    """Give its mean count after the better move, as in "you draw 2.5 tiles on that foot"."""
    words = _words(mechanism, view) | {"count": f"{mechanism.means[0]:.1f}"}
    return _COUNTS[mechanism.kind].format_map(words)


def _words(mechanism: Mechanism, view: View) -> dict[str, str]:
    n = mechanism.number
    name = _name_of(n)
    a_n = one_of(n)
    tile = mechanism.tile
    is_sure = mechanism.success_rate >= _NEARLY_ALWAYS
    return table_words(view) | {
        "n": name,
        "a_n": a_n,
        "your_n": f"your last {name}" if view.held(n) == 1 else a_n,
        "tile": str(tile),
        "your_tile": f"your {tile}" if tile in view.hand else f"{tile} in case you draw it",
        "draw": "pass" if mechanism.is_passing else "draw",
        "tiles": "times" if mechanism.is_passing else "tiles",
        "more_often": "" if is_sure else "more often ",
        "stops": "stops" if is_sure else "helps to stop",
        "blocks": "blocks" if is_sure else "may block",
        "lets": "lets" if is_sure else "helps",
    }
